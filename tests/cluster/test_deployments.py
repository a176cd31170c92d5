"""One crawl, from fetch to export, in each way that the product is deployed. The threads must be equal."""

import re
import shutil
import subprocess
import sys
import venv
from contextlib import ExitStack

import pytest

from stackcorpus.spark.jars import SPARK_HOME, session_jars
from support.archive_org import ArchiveOrg
from support.deployments import (
    CHECKOUT,
    QUICK_JVM,
    ROOT,
    SMALL,
    as_options,
    command_in,
    connect_server,
    crawl_and_build,
    run,
    threads_in,
)
from support.services import free_port, service, wait_until

pytestmark = pytest.mark.slow

DUMP = "conlang.meta.stackexchange.com"


@pytest.fixture(scope="module")
def packaged(env, tmp_path_factory):
    """A folder with dist/, as `make dist` leaves it."""
    folder = tmp_path_factory.mktemp("packaged")
    run([sys.executable, ROOT / "conf" / "package.py", folder / "dist"], env | CHECKOUT, folder)
    return folder


def test_every_job_on_a_standalone_cluster(site, env, expected, packaged, real_data, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    bare_python = tmp_path / "bare" / "bin" / "python"
    assert subprocess.run([bare_python, "-c", "import stackcorpus"], env=env, capture_output=True).returncode
    port, spark_class = free_port(), SPARK_HOME / "bin" / "spark-class"
    env = env | {"SPARK_HOME": str(SPARK_HOME)}
    daemon_env = env | {"SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} -Dspark.master.rest.enabled=false"}
    properties = SMALL | {
        "spark.pyspark.python": bare_python,
        "spark.pyspark.driver.python": sys.executable,
        "spark.executor.cores": 1,
        "spark.executor.memory": "1g",
        "spark.executor.extraJavaOptions": QUICK_JVM,
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.sql.adaptive.coalescePartitions.initialPartitionNum": 4,
        "spark.ui.enabled": "false",
    }
    submitted = set()

    def submit(job, *arguments):
        submitted.add(job)
        options = [
            "--master",
            f"spark://127.0.0.1:{port}",
            "--properties-file",
            ROOT / "conf/spark-cluster.conf",
        ]
        program = [ROOT / "jobs" / f"{job}.py", *arguments]
        output = run(
            [SPARK_HOME / "bin" / "spark-submit", *options, *as_options(properties), *program],
            env | CHECKOUT,
            packaged,
        )
        for work in tmp_path.glob("worker*/app-*"):  # Each holds the unpacked environment.
            shutil.rmtree(work, ignore_errors=True)
        return output

    def daemon(role, name, own_port, *arguments):
        address = ["--host", "127.0.0.1", "--port", own_port, "--webui-port", free_port()]
        command = [spark_class, f"org.apache.spark.deploy.{role.lower()}.{role}", *address, *arguments]
        return service(command, tmp_path / f"{name}.log", own_port, daemon_env)

    with ExitStack() as cluster:
        cluster.enter_context(daemon("Master", "master", port))
        for name in ("worker1", "worker2"):
            size = ["--cores", 1, "--memory", "2g", "--work-dir", tmp_path / name]
            cluster.enter_context(daemon("Worker", name, free_port(), *size, f"spark://127.0.0.1:{port}"))
        wait_until(
            lambda: (tmp_path / "master.log").read_text().count("Registering worker") == 2, "registration"
        )

        lake = ("--lake", tmp_path / "lake")
        submit("fetch", *lake, "--endpoint", site.endpoint, "--site", *site.network.sites)
        for stage in ("parse", "convert", "license", "assemble", "validate"):
            submit(stage, *lake)
        submit("export", *lake, "--out", tmp_path / "release")
        assert threads_in(tmp_path / "release") == expected
        submit("verify", tmp_path / "release")
        submit("views", tmp_path / "release", "--out", tmp_path / "views")
        submit("sample", *lake, "--out", tmp_path / "sample")
        submit("forget", *lake, expected[0]["link"])
        with ArchiveOrg({f"{DUMP}.7z": (real_data / "dumps" / f"{DUMP}.7z").read_bytes()}) as archive:
            submit("download", "--site", DUMP, "--out", tmp_path / "dumps", "--endpoint", archive.endpoint)
        submit("import", *lake, tmp_path / "dumps")
        submit("build", *lake, "--out", tmp_path / "second", "--site", *site.network.sites)
        assert threads_in(tmp_path / "second") == expected[1:]
        assert "No longer there: 1 thread" in submit("diff", tmp_path / "release", tmp_path / "second")
        submit("clean", *lake)
        assert DUMP in submit("status", *lake)
    assert submitted == {job.stem for job in (ROOT / "jobs").glob("*.py")}


SHOWN_QUICKLY = """
import time
from stackcorpus import progress
from stackcorpus.spark.session import spark_session

progress._SECONDS_BETWEEN_LOG_LINES = 1
spark = spark_session()
with progress.step("Waiting"):
    spark.range(0, 12, 1, 12).mapInArrow(lambda rows: time.sleep(2) or rows, "id long").collect()
"""


def test_through_a_spark_connect_server(site, env, expected, tmp_path):
    with connect_server(sys.executable, session_jars(), env, tmp_path) as (_, client_env):
        call = command_in(tmp_path, client_env)
        crawl_and_build(call, site, "lake", "release")
        call("views", "release", "--out", "views")
        call("sample", "--lake", "lake", "--out", "sample")
        log = run([sys.executable, "-c", SHOWN_QUICKLY], client_env | CHECKOUT, tmp_path)
    assert threads_in(tmp_path / "release") == expected
    assert re.search(r"Waiting: \d+ of 12 tasks \(\d+%\), about \d+ s left", log)


def test_with_the_lake_as_catalog_and_schema(site, env, expected, tmp_path):
    crawl_and_build(command_in(tmp_path, env), site, "spark_catalog.corpus", "release")
    assert threads_in(tmp_path / "release") == expected
    assert (tmp_path / "spark-warehouse" / "corpus.db" / "threads" / "_delta_log").is_dir()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_when_installed_outside_the_checkout(source, env, packaged, tmp_path):
    package = next(packaged.glob("dist/*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "venv", symlinks=True)
    run([sys.executable, "-m", "uv", "pip", "install", "--python", tmp_path / "venv", package], env, tmp_path)
    run([tmp_path / "venv" / "bin" / "stackcorpus", "demo", "--out", "demo"], env, tmp_path)
    assert max(thread["answer_count"] for thread in threads_in(tmp_path / "demo" / "release")) == 105
