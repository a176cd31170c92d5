"""`crawl_runs`: who is crawling, with what consent, and how many requests are spent or reserved.

A row is written before each round and at the end of a run. The newest row of a run is its lease.
"""

import math
import os
import socket
import time
import uuid
from dataclasses import asdict, replace

import psutil
from pyspark.sql import functions as F
from pyspark.sql import is_remote

from stackcorpus.crawl.frontier.attempt_log import attempts
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.crawl.task import longest_round
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.model.crawl_run import CrawlRun
from stackcorpus.progress import counted, say
from stackcorpus.spark.boundary import frame_of
from stackcorpus.spark.lock import is_process_alive
from stackcorpus.tables import RUNS

LEASE_MARGIN_SECONDS = 300
_ENTRIES_PER_COMPACTION = 50
_ALIVE_HERE: set[str] = set()  # A notebook's process outlives its runs.


class Entry(CrawlRun):
    @property
    def batch_id(self) -> str:
        return f"{self.run_id}-{self.step:06d}"

    @property
    def lease_seconds(self) -> float:
        return self.round_ends_at + LEASE_MARGIN_SECONDS - time.time() if self.round_ends_at else 0

    @property
    def is_running(self) -> bool:
        return self.lease_seconds > 0 and (self.host != socket.gethostname() or self._has_process())

    def _has_process(self) -> bool:
        if self.pid == os.getpid():
            return self.run_id in _ALIVE_HERE
        return is_process_alive(self.pid, self.process_started_at)


def last_entries(lake: Lake) -> list[Entry]:
    """The newest entry of each run, oldest first."""
    if not lake.exists(RUNS):
        return []
    newest = lake.read(RUNS).groupBy("run_id").agg(F.max_by(F.struct("*"), "step").alias("entry"))
    entries = (Entry(**row.entry.asDict()) for row in newest.collect())
    return sorted(entries, key=lambda entry: entry.written_at)


def requests_spent(lake: Lake, entries: list[Entry]) -> int:
    """A round that was never committed is taken to have spent all that it reserved."""
    committed = _committed_requests(lake, [entry for entry in entries if entry.reserved])
    return max((entry.spent + committed.get(entry.batch_id, entry.reserved) for entry in entries), default=0)


def _committed_requests(lake: Lake, entries: list[Entry]) -> dict[str, int]:
    if not entries:
        return {}
    rows = attempts(lake).where(F.col("batch_id").isin([entry.batch_id for entry in entries]))
    return dict(rows.dropDuplicates(["capture_id"]).groupBy("batch_id").agg(F.sum("requests")).collect())


class Lease:
    """One run's hold on the lake."""

    def __init__(self, lake: Lake, settings: FetchSettings, sites: list[str]) -> None:
        self._lake = lake
        self._round_seconds = longest_round(settings)
        self._others = last_entries(lake)
        for other in self._others:
            if other.is_running:
                raise _refusal(other)
        self._await_orphaned_round()
        self.spent = requests_spent(lake, self._others)
        self._entry = Entry(
            # Delta's statistics keep 32 characters, which must be enough to tell two rounds apart.
            run_id=f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:8]}",
            step=0,
            written_at=time.time(),
            sites=sites,
            via=settings.via,
            consent=settings.consent,
            host=socket.gethostname(),
            pid=os.getpid(),
            process_started_at=psutil.Process().create_time(),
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
        """Commit the next round's allowance, and check that no other run has come. Returns the batch_id."""
        _ALIVE_HERE.add(self.run_id)
        before = self._entry
        try:
            self._write(reserved=requests, round_ends_at=time.time() + self._round_seconds, rate=rate)
        except Exception:
            self._require_no_rival(has_held=False)  # Two runs that create the table at once.
            raise
        self._require_no_rival(has_held=before.lease_seconds > 0)
        if self.rounds % _ENTRIES_PER_COMPACTION == 0:
            self._lake.compact(RUNS)
        self._is_settled = False
        return self._entry.batch_id

    def settle(self, requests: int) -> None:
        self.spent += requests
        self._is_settled = True

    def close(self) -> None:
        """An interrupted round keeps its reservation, as after a kill."""
        _ALIVE_HERE.discard(self.run_id)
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
        self._lake.append(RUNS, frame_of(self._lake.spark, [asdict(entry)], RUNS.schema))
        self._entry = entry

    def _require_no_rival(self, has_held: bool) -> None:
        for entry in last_entries(self._lake):
            if entry.run_id == self.run_id or entry in self._others:
                continue
            # A run that claims a lake which is held sees the holder, and leaves without a request.
            will_withdraw = has_held and entry.step == 1
            has_withdrawn = entry.round_ends_at is None and entry.spent <= self.spent
            if not will_withdraw and not has_withdrawn:
                raise _refusal(entry)

    def _await_orphaned_round(self) -> None:
        for last in self._others[-1:]:
            ends_at = last.round_ends_at if last.outlives_driver and last.round_ends_at else 0
            if time.time() < ends_at and not _committed_requests(self._lake, [last]):
                say("Waiting for the last run's round, which the Spark Connect server may still be fetching")
                while time.time() < ends_at and not _committed_requests(self._lake, [last]):
                    time.sleep(2)


def _refusal(rival: Entry) -> StackcorpusError:
    minutes = math.ceil(max(0, rival.lease_seconds) / 60)
    return StackcorpusError(
        f"Another fetch is using this lake (process {rival.pid} on {rival.host}). Wait for it, or stop it.\n"
        f"If it died on another machine, its hold ends in {counted(minutes, 'minute')}."
    )
