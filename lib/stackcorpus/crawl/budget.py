"""`crawl_runs`: the consent of each run, and how many requests are spent or reserved.

A row is written before each round and at the end of a run.
"""

import time
import uuid
from dataclasses import asdict, replace

from pyspark.sql import functions as F
from pyspark.sql import is_remote

from stackcorpus.crawl.frontier.attempt_log import attempts
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.crawl.task import longest_round
from stackcorpus.lake import Lake
from stackcorpus.model.crawl_run import CrawlRun
from stackcorpus.progress import say
from stackcorpus.tables import RUNS

_ENTRIES_PER_COMPACTION = 50


def last_entries(lake: Lake) -> list[CrawlRun]:
    """The newest entry of each run, oldest first."""
    if not lake.exists(RUNS):
        return []
    newest = (
        lake.read(RUNS).groupBy("run_id").agg(F.max_by(F.struct(*RUNS.schema.names), "step").alias("entry"))
    )
    entries = (CrawlRun(**row.entry.asDict()) for row in newest.collect())
    return sorted(entries, key=lambda entry: entry.written_at)


def requests_spent(lake: Lake, entries: list[CrawlRun]) -> int:
    """A round that was never committed is taken to have spent all that it reserved."""
    committed = _committed_requests(lake, [entry for entry in entries if entry.reserved])
    return max((entry.spent + committed.get(entry.batch_id, entry.reserved) for entry in entries), default=0)


def _committed_requests(lake: Lake, entries: list[CrawlRun]) -> dict[str, int]:
    if not entries:
        return {}
    rows = attempts(lake).where(F.col("batch_id").isin([entry.batch_id for entry in entries]))
    return dict(rows.dropDuplicates(["capture_id"]).groupBy("batch_id").agg(F.sum("requests")).collect())


class Budget:
    """One run's requests. The lake's lock keeps a second run out."""

    def __init__(self, lake: Lake, settings: FetchSettings, sites: list[str]) -> None:
        self._lake = lake
        self._round_seconds = longest_round(settings)
        self._others = last_entries(lake)
        self._await_orphaned_round()
        self.spent = requests_spent(lake, self._others)
        self._entry = CrawlRun(
            # Delta's statistics keep 32 characters, which must be enough to tell two rounds apart.
            run_id=f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:8]}",
            step=0,
            written_at=time.time(),
            sites=sites,
            via=settings.via,
            consent=settings.consent,
            outlives_driver=is_remote(),
        )
        self._is_settled = True

    @property
    def run_id(self) -> str:
        return self._entry.run_id

    @property
    def rounds(self) -> int:
        """Of every run so far, roughly."""
        return sum(entry.step for entry in (*self._others, self._entry))

    def reserve(self, requests: int, rate: float | None) -> str:
        """Commit the next round's allowance. Returns the round's batch_id."""
        self._write(reserved=requests, round_ends_at=time.time() + self._round_seconds, rate=rate)
        if self.rounds % _ENTRIES_PER_COMPACTION == 0:
            self._lake.compact(RUNS)
        self._is_settled = False
        return self._entry.batch_id

    def settle(self, requests: int) -> None:
        self.spent += requests
        self._is_settled = True

    def close(self) -> None:
        """An interrupted round keeps its reservation, as after a kill."""
        is_new_consent = self._entry.consent and not any(
            other.consent == self._entry.consent and set(other.sites) >= set(self._entry.sites)
            for other in self._others
        )
        if self._is_settled and (self._entry.step or is_new_consent):
            self._write(reserved=0, round_ends_at=None, rate=self._entry.rate)

    def _write(self, reserved: int, round_ends_at: float | None, rate: float | None) -> None:
        entry = replace(
            self._entry,
            step=self._entry.step + 1,
            written_at=time.time(),
            spent=self.spent,
            reserved=reserved,
            round_ends_at=round_ends_at,
            rate=rate,
        )
        self._lake.append(RUNS, RUNS.of([asdict(entry)]))
        self._entry = entry

    def _await_orphaned_round(self) -> None:
        for last in self._others[-1:]:
            ends_at = last.round_ends_at if last.outlives_driver and last.round_ends_at else 0
            if time.time() < ends_at and not _committed_requests(self._lake, [last]):
                say("Waiting for the last run's round, which the Spark Connect server may still be fetching")
                while time.time() < ends_at and not _committed_requests(self._lake, [last]):
                    time.sleep(2)
