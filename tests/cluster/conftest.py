import os
import runpy

import pytest

from stackcorpus.demo.content import demo_network
from support.deployments import ROOT, command_in, crawl_and_build, threads_in
from support.standin import StandIn


@pytest.fixture(scope="session")
def site():
    with StandIn(demo_network()) as server:
        yield server


@pytest.fixture(scope="session")
def env(site):
    foreign = ("SPARK_", "PYSPARK_", "PYTHONPATH", "AWS_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return inherited | {"CRAWLBASE_TOKEN": site.token, "SPARK_LOCAL_IP": "127.0.0.1"}


@pytest.fixture(scope="session")
def expected(site, env, tmp_path_factory):
    """The threads of a local run, which every deployment must give too."""
    folder = tmp_path_factory.mktemp("local")
    crawl_and_build(command_in(folder, env), site, "lake", "release")
    threads = threads_in(folder / "release")
    assert len(threads) == sum(len(each.threads) for each in site.network.sites.values())
    return threads


@pytest.fixture(scope="session")
def cluster_wheel(tmp_path_factory):
    build = runpy.run_path(str(ROOT / "conf" / "package.py"))["wheel_without_spark"]
    return build(tmp_path_factory.mktemp("cluster-wheel"))
