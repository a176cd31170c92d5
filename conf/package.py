"""Builds what a cluster needs. Run it with `make dist`, on a machine like the executors'.

OUT/stackcorpus-*.whl            for pip, with Spark
OUT/cluster/stackcorpus-*.whl    for a platform that has its own Spark, such as Databricks
OUT/environment.tar.gz           that wheel and its dependencies, for spark-submit --archives
OUT/jars/                        Delta's jars, for spark-submit --jars

`make cluster-wheel` builds only the second, which needs no Java and suits any machine.
"""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from stackcorpus.errors import StackcorpusError
from stackcorpus.spark.jars import require_java, session_jars

ROOT = Path(__file__).absolute().parents[1]
SPARK_REQUIREMENTS = ('"pyspark', '"delta-spark')


def uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def wheel_without_spark(out: Path) -> Path:
    """A second pyspark would replace the platform's own."""
    lines = (ROOT / "pyproject.toml").read_text().splitlines(keepends=True)
    kept = [line for line in lines if not line.strip().startswith(SPARK_REQUIREMENTS)]
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(ROOT / "lib", Path(scratch, "lib"), ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("README.md", "LICENSE"):
            shutil.copy(ROOT / name, scratch)
        Path(scratch, "pyproject.toml").write_text("".join(kept))
        uv("build", "--wheel", "--clear", "--no-create-gitignore", "--out-dir", out, scratch)
    return next(out.glob("*.whl"))


def pack_environment(wheel: Path, scratch: Path, archive: Path) -> None:
    pins = ROOT / "constraints.txt"
    uv("pip", "install", "--python", sys.executable, "--target", scratch, "--constraints", pins, wheel)
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
        for entry in sorted(scratch.iterdir()):
            tar.add(entry, entry.name)


def main(out: Path) -> None:
    require_java()
    (out / "jars").mkdir(parents=True, exist_ok=True)
    for jar in session_jars():
        shutil.copy(jar, out / "jars")
    uv("build", "--wheel", "--out-dir", out, ROOT)
    with tempfile.TemporaryDirectory() as scratch:
        pack_environment(wheel_without_spark(out / "cluster"), Path(scratch), out / "environment.tar.gz")
    print(f"Built the wheels, environment.tar.gz and jars/ in {out}")


if __name__ == "__main__":
    try:
        if "--cluster-wheel" in sys.argv:
            wheel_without_spark(Path(sys.argv[1], "cluster"))
        else:
            main(Path(sys.argv[1]))
    except StackcorpusError as error:
        sys.exit(str(error))
