"""The oldest libraries that we admit, and those of Databricks."""

import runpy
import sys
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil
import pytest
from packaging.requirements import Requirement

from stackcorpus.spark.jars import resolved_jars
from support.commands import shards
from support.deployments import ROOT, command_in, connect_server, crawl_and_build, run, threads_in, uv
from support.programs import from_conda_forge, program

DATABRICKS = Path(__file__).with_name("databricks.txt")
WORKER_BYTES = 10**9  # What serverless compute gives a Python worker.
PAGES = 4000  # Enough to fill one of Spark's partitions, which may then come as one batch.


def test_our_bounds_admit_the_versions_of_databricks():
    shipped = dict(line.split("==") for line in DATABRICKS.read_text().splitlines() if "==" in line)
    ours = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    fits = {each.name: shipped[each.name] in each.specifier for each in ours if each.name in shipped}
    assert fits["pyarrow"] and [name for name in fits if not fits[name]] == []


def python_with(version, folder, *requirements):
    base = (
        sys.executable
        if sys.version.startswith(version)
        else program(f"python{version}", f"python={version}")
    )
    uv("venv", "--python", base, folder)
    uv("pip", "install", "--python", folder, *requirements)
    return folder / "bin" / "python"


@pytest.fixture(scope="module")
def old_env(env):
    """Spark 4.0 does not run on Java 25, and Databricks has Java 17."""
    return env | {"JAVA_HOME": str(from_conda_forge("java-17", "openjdk=17") / "lib" / "jvm")}


@pytest.fixture(scope="module")
def databricks_python(cluster_wheel, tmp_path_factory):
    """The cluster wheel resolves against the published versions, or this fails."""
    folder = tmp_path_factory.mktemp("databricks") / "venv"
    return python_with("3.12", folder, "-c", DATABRICKS, cluster_wheel)


@pytest.mark.slow
def test_the_cluster_wheel_installs_without_changing_what_databricks_ships(databricks_python):
    installed = uv("pip", "freeze", "--python", databricks_python).split()
    assert {"pyarrow==19.0.1", "pandas==2.2.3", "numpy==2.1.3", "cffi==1.17.1"} <= set(installed)
    assert [line for line in installed if "spark" in line.partition("==")[0] and "==" in line] == []


@contextmanager
def watching_memory(server):
    """Yields the most memory that each Python worker has held, as the kernel counts it."""
    peaks, done = {}, Event()

    def watch():
        while not done.wait(0.5):
            for worker in psutil.Process(server.pid).children(recursive=True):
                with suppress(psutil.Error, OSError, IndexError):
                    if "pyspark.daemon" in worker.cmdline():
                        status = Path(f"/proc/{worker.pid}/status").read_text()
                        peaks[worker.pid] = 1024 * int(status.split("VmHWM:")[1].split()[0])

    (watcher := Thread(target=watch)).start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


@pytest.fixture(scope="module")
def serverless(databricks_python, old_env, tmp_path_factory):
    """Spark 4.0.0 and Delta 4.0.0 behind Spark Connect, with Spark's own batch sizes."""
    uv("pip", "install", "--python", databricks_python, "-c", DATABRICKS, "pyspark[connect]==4.0.0")
    jars, folder = resolved_jars("io.delta:delta-spark_2.13:4.0.0"), tmp_path_factory.mktemp("serverless")
    # With one core, Spark fills each partition to the brim, as it does with a large lake.
    properties = {"spark.master": "local[1]", "spark.driver.memory": "4g"}
    with connect_server(databricks_python, jars, old_env, folder, properties) as (server, client_env):
        yield server, client_env


@pytest.mark.slow
def test_the_pipeline_on_the_versions_of_databricks(serverless, databricks_python, site, expected, tmp_path):
    call = command_in(tmp_path, serverless[1], databricks_python)
    crawl_and_build(call, site, "lake", "release")
    assert threads_in(tmp_path / "release") == expected
    call("views", "release", "--out", "views")
    call("sample", "--lake", "lake", "--out", "sample")


@pytest.mark.slow
def test_real_size_pages_fit_a_serverless_worker(serverless, databricks_python, real_data, tmp_path):
    pages = runpy.run_path(str(ROOT / "benchmarks" / "pages.py"))
    for number in range(PAGES):
        pages["_write_page"](real_data / "pages" / "question", tmp_path / "pages", 0, number)
    call = command_in(tmp_path, serverless[1], databricks_python)
    with watching_memory(serverless[0]) as peaks:
        call("import", "--lake", "lake", "pages")
        call("build", "--lake", "lake", "--out", "release", *pages["PAGE_OPTIONS"])
    print(f"The largest worker held {max(peaks.values()) / 1e6:.0f} MB.")
    assert len(threads_in(tmp_path / "release")) > PAGES / 2
    assert max(peaks.values()) < WORKER_BYTES


@pytest.mark.slow
def test_the_pipeline_on_the_lowest_versions(site, env, old_env, expected, real_data, tmp_path):
    python = python_with("3.12", tmp_path / "venv", "--resolution", "lowest-direct", "-r", "pyproject.toml")
    uv("pip", "install", "--python", python, "--no-deps", ROOT)
    asking = "from stackcorpus.spark.jars import delta_package; print(delta_package())"
    package = run([python, "-W", "ignore", "-c", asking], env, tmp_path).strip()
    assert "spark_4.0_" in package
    resolved_jars(package)  # With the machine's own Java, which has its certificates and proxies.
    (current := tmp_path / "current").mkdir()
    call = command_in(current, old_env, python)
    crawl_and_build(call, site, "../lake", "../release")
    assert threads_in(tmp_path / "release") == expected
    call("views", "../release", "--out", "../views")
    call("sample", "--lake", "../lake", "--out", "../sample")

    inputs = (real_data / "dumps" / "genai.stackexchange.com.7z", real_data / "pages" / "question")
    for name, each in (("lowest", call), ("pinned", command_in(current, env))):
        each("import", "--lake", f"../{name}-lake", *inputs)
        each("build", "--lake", f"../{name}-lake", "--out", f"../{name}", "--include-partial")
    assert shards(tmp_path / "lowest") == shards(tmp_path / "pinned") != {}
    assert list(current.iterdir()) == []
