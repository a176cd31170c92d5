"""Crawls in processes of their own, which can be killed."""

import os
import random
import subprocess
import sys
import time
from collections import Counter

import pytest
from pyspark.sql import functions as F

from stackcorpus.crawl.frontier import attempt_log
from stackcorpus.demo.model import Network
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from support.crawl import HOST, assembled, fetch, fetch_api, files_holding
from support.services import wait_until
from support.standin import StandIn
from support.synthetic import synthetic_site

pytestmark = pytest.mark.slow
CONCURRENCY = 6


@pytest.fixture
def start(tmp_path):
    """Starts `fetch` with all its logs, Spark's event log included, under tmp_path/logs."""
    (logs := tmp_path / "logs").mkdir()
    started = []
    properties = {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": logs,
        "spark.log.level": "INFO",
        "spark.driver.extraJavaOptions": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
    }

    def start(lake, server, *options):
        command = [sys.executable, "-m", "stackcorpus", "fetch", "--lake", lake, "--site", HOST, *options]
        command += ["--endpoint", server.endpoint, "--concurrency", CONCURRENCY, "--round-seconds", 2]
        command += ["--spark", *(f"{key}={value}" for key, value in properties.items())]
        environment = os.environ | {"CRAWLBASE_TOKEN": server.token, "XDG_STATE_HOME": str(logs)}
        environment["STACKCORPUS_API_KEY"] = server.api_key
        environment.pop("SPARK_REMOTE", None)
        environment.pop("SPARK_CONNECT_MODE_ENABLED", None)
        with (logs / "output.txt").open("a") as output:
            process = subprocess.Popen(
                list(map(str, command)), env=environment, cwd=tmp_path, stdout=output, stderr=output
            )
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()


def wait_for_requests(process, server, number):
    wait_until(lambda: len(server.requests) >= number or process.poll() is not None, "requests", 600)
    assert process.poll() is None


def test_five_kills_lose_only_the_uncommitted_round(spark, lake, start, tmp_path):
    network, chance = Network(synthetic_site(500)), random.Random(5)
    clean = Lake(spark, str(tmp_path / "clean"))
    with StandIn(network) as server:
        needed = fetch(clean, server)

    with StandIn(network, latency=0.2) as server:
        for _ in range(5):
            process = start(lake.location, server, "--max-requests", 5000)
            wait_for_requests(process, server, len(server.requests) + chance.randint(1, 100))
            time.sleep(chance.uniform(0, 3))
            process.kill()
            process.wait()
        server.behaviour.latency = 0
        assert start(lake.location, server, "--max-requests", 5000).wait() == 0
        asked = Counter(server.page_urls)
        assert fetch(lake, server) == []

    assert asked.keys() == set(needed)
    most_in_a_round = CONCURRENCY * (2 / 0.2 + 1)
    assert asked.total() - len(needed) <= 5 * most_in_a_round
    committed = attempt_log.attempts(lake).where(F.col("kind") != "robots").groupBy("url").count()
    assert committed.agg(F.max("count")).first()[0] == 1
    assert server.peak_in_flight <= CONCURRENCY
    assert assembled(lake) == assembled(clean)
    assert any("MapInArrow" in path.read_text() for path in tmp_path.glob("logs/eventlog*/events*"))
    assert files_holding(server.token, tmp_path) == []


def test_the_api_gives_a_clean_runs_threads_through_faults_a_spent_quota_and_five_kills(
    spark, lake, start, tmp_path
):
    site, chance = synthetic_site(10_000, long_every=0), random.Random(5)
    crowd = list(site.threads.values())[130:380]
    for thread in crowd:
        thread.created = crowd[0].created
    clean = Lake(spark, str(tmp_path / "clean"))
    with StandIn(Network(site)) as server:
        assert len(fetch_api(clean, server)) <= 110

    with StandIn(Network(site), failure_rate=0.3, retry_after=0, hang=0.1) as server:
        for _ in range(5):
            process = start(lake.location, server, "--via", "api", "--consent", "Test")
            wait_for_requests(process, server, len(server.requests) + chance.randint(5, 20))
            time.sleep(chance.uniform(0, 1))
            process.kill()
            process.wait()
        server.behaviour.api_quota = server.api_calls + 15
        with pytest.raises(StackcorpusError, match="again after"):
            fetch_api(lake, server, max_attempts=30)
        server.behaviour.api_quota = 10_000
        fetch_api(lake, server, max_attempts=30)
        assert fetch_api(lake, server) == []

    threads = assembled(lake)
    assert len(threads) == 10_000
    assert threads == assembled(clean)
    assert files_holding(server.api_key, tmp_path / "logs", tmp_path / "lake") == []


def test_on_a_catalogue_the_cap_holds_across_a_kill(start, tmp_path):
    with StandIn(Network(synthetic_site(300)), latency=0.2) as server:
        process = start("spark_catalog.crawl", server, "--max-requests", 60)
        wait_for_requests(process, server, 20)
        process.kill()
        process.wait()
        killed_at = len(server.requests)
        assert start("spark_catalog.crawl", server, "--max-requests", 60).wait() == 0
    assert killed_at < len(server.requests) <= 60
    assert "Stopped at --max-requests, with 60 spent" in (tmp_path / "logs/output.txt").read_text()
