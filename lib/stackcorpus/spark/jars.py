"""Finds Java, and the jars that a session of our own needs."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

import pyspark

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.progress import say
from stackcorpus.spark.own_files import cached

OLDEST_JAVA = 17
_SPARK_VERSION = tuple(map(int, pyspark.__version__.split(".")[:2]))
_NEWEST_JAVA_OF_OLDER_SPARK = 22  # Before Spark 4.2, its Hadoop makes a call that Java 23 removed.
SPARK_HOME = Path(os.environ.get("SPARK_HOME") or Path(pyspark.__file__).parent)
# Maven also brings copies of what Spark ships, in other versions.
_WANTED_GROUPS = ("io.delta", "io.unitycatalog", "org.apache.hadoop_hadoop-aws", "software.amazon")


def require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    is_older_spark = _SPARK_VERSION < (4, 2)
    versions = "17 or 21" if is_older_spark else "17, 21 or 25"
    remedy = f"install a JDK, version {versions}, and put it on PATH or in JAVA_HOME"
    if java is None:
        raise StackcorpusError(f"Java was not found{f' in {home}' if home else ''}: {remedy}.")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    number = int(found[1]) if found else 0
    if number < OLDEST_JAVA or (is_older_spark and number > _NEWEST_JAVA_OF_OLDER_SPARK):
        name = f"Java {number}" if found else f"Java at {java}"
        raise StackcorpusError(f"{name} cannot run Spark {pyspark.__version__}: {remedy}.")


def delta_package() -> str:
    major, minor = _SPARK_VERSION
    return f"io.delta:delta-spark_{major}.{minor}_2.13:{version('delta-spark')}"


def s3_package() -> str:
    hadoop = next((SPARK_HOME / "jars").glob("hadoop-client-api-*.jar"))
    return f"org.apache.hadoop:hadoop-aws:{hadoop.stem.rpartition('-')[2]}"


def session_jars(folder: Path | None = None, locations: Collection[str] = ()) -> list[Path]:
    if folder is not None:
        if not any(folder.glob("*delta-spark*.jar")):
            raise UsageError(
                f"--jars: {folder} holds no delta-spark jar. Copy there those of {delta_package()}."
            )
        return sorted(folder.absolute().glob("*.jar"))
    on_s3 = any(location.startswith(("s3://", "s3a://")) for location in locations)
    return resolved_jars(delta_package()) + (resolved_jars(s3_package()) if on_s3 else [])


def resolved_jars(package: str) -> list[Path]:
    """Have Spark resolve a package once. Later starts are quicker, quiet and need no network."""
    kept = cached(package.replace(":", "_"))
    if not kept.is_dir():
        say(f"Downloading {package} from Maven (first run only)")
        with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
            _download(package, Path(scratch))
            (wanted := Path(scratch, "wanted")).mkdir()
            for jar in Path(scratch, "jars").iterdir():
                if jar.name.startswith(_WANTED_GROUPS):
                    jar.rename(wanted / jar.name)
            if not kept.is_dir():
                wanted.rename(kept)
    return sorted(kept.glob("*.jar"))


def _download(package: str, folder: Path) -> None:
    (script := folder / "nothing.py").touch()
    options = ["--packages", package, "--conf", f"spark.jars.ivy={folder}"]
    result = subprocess.run(
        [SPARK_HOME / "bin" / "spark-submit", *options, script],
        env=os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_HOME": str(SPARK_HOME)},
        capture_output=True,
        check=False,
    )
    if result.returncode:
        (log := folder.parent / "maven.log").write_bytes(result.stdout + result.stderr)
        raise StackcorpusError(
            f"Could not get {package} from Maven (details: {log}). "
            "Without network access, copy its jars into a folder and pass --jars FOLDER."
        )
