"""The crawl's rate against a slow stand-in, and the cost of a round and of a refill as the lake grows."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

sys.path.insert(0, str(Path(__file__).absolute().parents[1] / "tests"))

from stackcorpus.crawl.budget import Budget
from stackcorpus.crawl.frontier.page_queue import PageFrontier
from stackcorpus.crawl.rounds import run_round
from stackcorpus.demo.model import Network
from stackcorpus.lake import Lake
from stackcorpus.spark.boundary import frame_of
from stackcorpus.spark.session import spark_session
from stackcorpus.tables import RAW_PAGES
from support.crawl import HOST, fetch, settings_for, share_for
from support.standin import StandIn
from support.synthetic import synthetic_site

PAGES_PER_THREAD = 1.19  # Of a synthetic site.
PAGES_PER_ROUND = 1200
TIMED_ROUNDS = 5


def throughput(spark: SparkSession, scratch: Path, pages: int, slots: int, latency: float) -> None:
    with StandIn(Network(synthetic_site(5))) as server:
        fetch(Lake(spark, str(scratch / "warm-up")), server)
    site = synthetic_site(round(pages / PAGES_PER_THREAD))
    with StandIn(Network(site), latency=latency, max_in_flight=slots) as server:
        started = time.perf_counter()
        psutil.cpu_percent()
        fetched = len(fetch(Lake(spark, str(scratch / "timed")), server, concurrency=slots))
        seconds, busy = time.perf_counter() - started, psutil.cpu_percent()
    rate, planned = fetched / seconds, slots / latency
    print(f"{fetched:,} pages in {seconds:.0f} s, {latency:g} s for each, {server.peak_in_flight} in flight")
    print(f"{rate:.1f} pages a second, with the cores {busy:.0f}% busy")
    print(f"=> of the rate that `plan` states: {rate / planned:.0%} (goal: 80%, or full cores)")


def filled_lake(spark: SparkSession, folder: Path, pages: int) -> Lake:
    """A file for each round, never compacted, as in the middle of a crawl. The bodies are 1 KB fillers."""
    number = F.col("id") + 10**6
    rows = spark.range(pages, numPartitions=max(1, pages // PAGES_PER_ROUND)).select(
        F.format_string(f"https://{HOST}/questions/%d", number).alias("url"),
        F.lit(HOST).alias("site"),
        F.lit("question").alias("kind"),
        number.alias("question_id"),
        F.lit("ok").alias("outcome"),
        F.lit("fetch").alias("origin"),
        F.lit("whole").alias("verdict"),
        F.current_timestamp().alias("fetched_at"),
        F.format_string("20200101T000000-00000000-%06d", F.spark_partition_id()).alias("batch_id"),
        F.md5(number.cast("string")).alias("capture_id"),
        F.unhex(F.repeat(F.sha2(number.cast("string"), 512), 16)).alias("body"),
    )
    lake = Lake(spark, str(folder))
    lake.append(RAW_PAGES, frame_of(spark, [], RAW_PAGES.schema).unionByName(rows, allowMissingColumns=True))
    return lake


def commit_cost(spark: SparkSession, scratch: Path, pages: int) -> None:
    """Rounds of a few pages with no latency, so that nearly all that is timed is the lake's part."""
    lakes = {size: filled_lake(spark, scratch / f"lake-{size}", size) for size in (pages // 10, pages)}
    seconds: dict[int, list[float]] = {size: [] for size in lakes}
    site = synthetic_site(20, long_every=0)
    with StandIn(Network(site)) as server:
        settings = settings_for(server)
        budgets = {size: Budget(lake, settings, [HOST]) for size, lake in lakes.items()}
        for _ in range(1 + TIMED_ROUNDS):
            for size, lake in lakes.items():
                started, share = time.perf_counter(), share_for(server, site.threads)
                share.batch_id = budgets[size].reserve(share.allowance, None)
                run_round(lake, [share])
                seconds[size].append(time.perf_counter() - started)
    small, large = medians = [statistics.median(times[1:]) for times in seconds.values()]
    for (size, lake), median in zip(lakes.items(), medians, strict=True):
        # Every thread is due again, so each refill finds a full queue.
        frontier = PageFrontier(lake, settings_for(server, refetch_before="2999-01-01"), [HOST], "benchmark")
        refills = []
        for _ in range(2):
            started = time.perf_counter()
            frontier._refill()
            refills.append(time.perf_counter() - started)
        print(
            f"a lake of {size:,} pages: {median:.1f} s a round, {refills[0]:.1f} s for the queue's first "
            f"refill, and {refills[1]:.1f} s for the next"
        )
    print(f"=> a round into ten times the pages: {large / small:.2f} (goal: at most 2)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=24_000, help="to fetch")
    parser.add_argument("--concurrency", type=int, default=200)
    parser.add_argument("--latency", type=float, default=1, help="seconds")
    parser.add_argument("--lake-pages", type=int, default=1_000_000, help="in the larger lake")
    options = parser.parse_args()
    spark = spark_session()
    with tempfile.TemporaryDirectory() as scratch:
        throughput(spark, Path(scratch), options.pages, options.concurrency, options.latency)
        commit_cost(spark, Path(scratch), options.lake_pages)


if __name__ == "__main__":
    main()
