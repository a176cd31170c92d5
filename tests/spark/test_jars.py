import pytest

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.spark.jars import require_java, session_jars


@pytest.mark.parametrize(
    ("banner", "spark_version", "cause", "versions"),
    [
        (None, (4, 3), "Java was not found", "17, 21 or 25"),
        ("1.8.0_392", (4, 3), "Java 8 cannot run", "17, 21 or 25"),
        ("11.0.2", (4, 0), "Java 11 cannot run", "17 or 21"),
        ("25.0.3", (4, 1), "Java 25 cannot run", "17 or 21"),
    ],
)
def test_a_missing_or_unfit_java_gets_one_line(tmp_path, monkeypatch, banner, spark_version, cause, versions):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr("stackcorpus.spark.jars._SPARK_VERSION", spark_version)
    if banner:
        (java := tmp_path / "bin" / "java").parent.mkdir()
        java.write_text(f"#!/bin/sh\necho 'openjdk version \"{banner}\"' >&2\n")
        java.chmod(0o755)
    with pytest.raises(StackcorpusError, match=rf"^{cause}.*install a JDK, version {versions},[^\n]*$"):
        require_java()


def test_a_folder_of_jars_takes_the_place_of_maven(tmp_path):
    with pytest.raises(UsageError, match="holds no delta-spark jar"):
        session_jars(tmp_path)
    (jar := tmp_path / "delta-spark_4.3_2.13-4.5.0.jar").touch()
    assert session_jars(tmp_path) == [jar]
