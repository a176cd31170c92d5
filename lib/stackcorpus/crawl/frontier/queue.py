"""What is left to fetch: a queue that is filled from the attempt log and kept up round by round."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from pyspark.sql import DataFrame

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier import attempt_log, states
from stackcorpus.crawl.frontier.coverage import Coverage
from stackcorpus.crawl.frontier.robots import Permission
from stackcorpus.crawl.frontier.walks import Walk
from stackcorpus.crawl.frontier.work import Work, WorkKey
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row

MOST_THREADS_QUEUED = 200_000


class Frontier(ABC):
    """What a crawl of pages and the API have in common."""

    def __init__(
        self,
        lake: Lake,
        settings: FetchSettings,
        coverages: Sequence[Coverage],
        permission: Permission,
        run_id: str,
    ) -> None:
        self._lake = lake
        self._run_id = run_id
        self._started_at = now = time.time()
        self._refetch_before = min(settings.refetch_before.timestamp(), now) if settings.refetch_before else 0
        self._refreshed_at = now if settings.refresh else 0
        self._works: dict[WorkKey, Work] = {}
        self._is_counted = False
        self.permission = permission
        self.sites = {coverage.site: coverage for coverage in coverages}
        self.new_sites: frozenset[str] = frozenset()
        self.backlog = 0  # Roughly how many pending threads are not queued here.
        self.not_before = 0.0  # When the next round may start.
        if settings.refresh and any(coverage.is_refresh_capped for coverage in coverages):
            states.count_threads(self._states(), self.sites)  # The threads' age says how far back to reach.
        for coverage in coverages:
            coverage.reopen_doubtful_caps()
            for walk in [*coverage.walks.values(), coverage.opening_walk(settings.refresh)]:
                self._add_walk(walk)

    def next_works(self, requests: int, slots: int) -> list[Work]:
        """Enough for a round of so many requests, in the order to start them."""
        if self._needs_refill(requests):
            self._refill()
        walks = [work for work in self._works.values() if work.is_walk]
        others = islice((w for w in self._works.values() if not w.is_walk and not w.comes_first), requests)
        leading = max(1, slots // 4)  # Enough walks to stay ahead, and too few to crowd out the threads.
        works = [*walks[:leading], *others, *walks[leading:]]
        unknown = [site for site in dict.fromkeys(w.site for w in works) if not self.permission.knows(site)]
        firsts = {w.key: self._works.setdefault(w.key, w) for w in map(self.permission.first_work, unknown)}
        return [*works, *firsts.values()]

    def replay(self, rows: list[Capture]) -> None:
        self._is_counted = False
        touched: dict[WorkKey, Work] = {}
        for row in rows:
            if row["site"] and (work := self._owner(row)):
                work.record(row)
                touched[work.key] = work
                if work.comes_first and not row["stop"]:
                    self.permission.learn(row)
        for key, work in touched.items():
            if not work.wanted():
                del self._works[key]

    def count(self) -> None:
        """Bring the counts in `sites` up to the last round."""
        if not self._is_counted:
            states.count_threads(self._states(), self.sites)
            self._is_counted = True

    def limit(self, requests: int) -> int:
        """How many of so many requests the next round may make."""
        return requests

    @abstractmethod
    def pending_requests(self) -> Counter[str]:
        """Roughly, by kind."""

    @abstractmethod
    def _needs_refill(self, requests: int) -> bool: ...

    @abstractmethod
    def _walk_work(self, walk: Walk) -> Work: ...

    @abstractmethod
    def _add_threads(self, threads: list[Row]) -> None: ...

    @abstractmethod
    def _owner(self, row: Capture) -> Work | None:
        """The work that a task made this row for."""

    def _states(self) -> DataFrame:
        return states.thread_states(self._lake, self.sites, self._refetch_before, self._refreshed_at)

    def _refill(self) -> None:
        """Counting is a pass of its own over the log, so it waits until the backlog is through."""
        if self.backlog > 0:
            still_queued = len(self._works)
            found = self._queue(states.pending(self._states()))
            if (added := len(self._works) - still_queued) or found == MOST_THREADS_QUEUED:
                self.backlog = max(1, self.backlog - added) if found == MOST_THREADS_QUEUED else 0
                return
        self.count()
        pending = sum(coverage.pending for coverage in self.sites.values())
        found = self._queue(states.pending(self._states())) if pending else 0
        self.backlog = pending - found if found == MOST_THREADS_QUEUED else 0
        for coverage in self.sites.values():
            self._add_walk(coverage.next_walk(self._started_at))
        self._look_further()

    def _look_further(self) -> None:
        """Missing questions are asked for last, so that an outage or a listing has had its say."""
        busy = {work.site for work in self._works.values()}
        idle = [c for c in self.sites.values() if c.is_walked and c.site not in busy]
        if sites := [coverage.site for coverage in idle if coverage.states["missing"]]:
            self._queue(states.missed(self._states(), sites, before=self._started_at))

    def _queue(self, threads: DataFrame) -> int:
        found = attempt_log.collected(states.next_to_fetch(threads, self._run_id, MOST_THREADS_QUEUED))
        self._add_threads(found)
        return len(found)

    def _add_walk(self, walk: Walk | None) -> None:
        if walk and walk.role != "tag":
            self.sites[walk.site].walks[walk.role] = walk
        if walk and not walk.end:
            self._works[walk.key] = self._walk_work(walk)


def seconds_until_due(works: list[Work]) -> float:
    """How long until any of them may be tried."""
    works = [work for work in works if work.comes_first] or works
    setbacks = (work.setbacks.get(request.url) for work in works for request in work.wanted())
    due = min((s.retry_at.timestamp() if s and s.retry_at else 0 for s in setbacks), default=0)
    return max(0, due - time.time())
