"""The product as separate processes, for the tests of the ways in which it is deployed."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from stackcorpus.spark.properties import DELTA
from support import commands
from support.services import free_port, service

ROOT = Path(__file__).parents[2]
CHECKOUT = {"PYTHONPATH": str(ROOT / "lib")}
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m -XX:+UseSerialGC"
SMALL = {"spark.sql.shuffle.partitions": 2, "spark.databricks.delta.snapshotPartitions": 1}


def run(command, env, cwd):
    """Returns everything that it printed."""
    result = subprocess.run(list(map(str, command)), env=env, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}\n{result.stdout[-3000:]}\n{result.stderr[-6000:]}"
    return result.stdout + result.stderr


def uv(*arguments):
    return run([sys.executable, "-m", "uv", *arguments], os.environ | {"PYTHONPATH": ""}, ROOT)


def command_in(folder, env, python=sys.executable):
    """Another Python runs the stackcorpus that is installed in it."""
    env = env | (CHECKOUT if python == sys.executable else {})
    env = env | {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m"}
    return lambda *arguments: run([python, "-m", "stackcorpus", *arguments], env, folder)


def as_options(properties):
    return [word for key, value in properties.items() for word in ("--conf", f"{key}={value}")]


def crawl_and_build(call, site, lake, out):
    call("fetch", "--lake", lake, "--endpoint", site.endpoint, "--site", *site.network.sites)
    call("build", "--lake", lake, "--out", out)
    call("verify", out)


def threads_in(release):
    return [thread | {"snapshot_date": None} for thread in commands.threads_in(release)]


@contextmanager
def connect_server(python, jars, env, folder, properties=()):
    """Runs the Spark that is installed in `python`. Yields its process, and the variables of a client."""
    port = free_port()
    own = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.extraClassPath": os.pathsep.join(map(str, jars)),
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.ui.enabled": "false",
    }
    server = [Path(python).with_name("spark-submit"), *as_options(DELTA | SMALL | own | dict(properties))]
    server += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    server_env = {k: v for k, v in env.items() if k != "CRAWLBASE_TOKEN"} | {"PYSPARK_PYTHON": str(python)}
    server_env |= CHECKOUT if python == sys.executable else {}
    with service(server, folder / "server" / "connect.log", port, server_env) as process:
        # The client has no Java of its own to fall back on.
        yield process, env | {"SPARK_REMOTE": f"sc://127.0.0.1:{port}", "JAVA_HOME": str(folder)}
