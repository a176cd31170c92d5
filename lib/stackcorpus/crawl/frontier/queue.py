"""What is left to fetch: a queue that is filled from the attempt log and kept up round by round."""

import time
from itertools import islice

from pyspark.sql import DataFrame

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier import attempt_log
from stackcorpus.crawl.frontier.coverage import Coverage
from stackcorpus.crawl.frontier.robots import Permission, RobotsWork
from stackcorpus.crawl.frontier.threads import ThreadWork
from stackcorpus.crawl.frontier.walks import Walk, WalkWork
from stackcorpus.crawl.frontier.work import Work, WorkKey
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row
from stackcorpus.tables import RAW_PAGES

MOST_THREADS_QUEUED = 200_000
MOST_TAGS_QUEUED = 1000
MIN_PROBES = 50


class Frontier:
    def __init__(self, lake: Lake, settings: FetchSettings, sites: list[str], run_id: str) -> None:
        self._lake = lake
        self._run_id = run_id
        self._started_at = now = time.time()
        self._refetch_before = min(settings.refetch_before.timestamp(), now) if settings.refetch_before else 0
        self._refreshed_at = now if settings.refresh else 0
        self._works: dict[WorkKey, Work] = {}
        self._has_news = lake.exists(RAW_PAGES)  # Whether the attempt log may hold work that is not here.
        self._is_counted = not self._has_news
        self.permission = Permission(has_consent=settings.consent is not None)
        self.sites = {site: Coverage(site) for site in sites}
        self.backlog = 0  # Roughly how many pending threads are not queued here.

        for walk in attempt_log.last_walks(lake) if self._has_news else ():
            if walk.site in self.sites:
                self._add_walk(walk)
        for site, coverage in self.sites.items():
            if "first" not in coverage.walks:
                self._add_walk(Walk(site, "first"))
            elif settings.refresh and (refresh := coverage.refresh_walk()):
                self._add_walk(refresh)
        self.new_sites = frozenset(site for site in sites if self.sites[site].walks["first"].deepest == 0)

    @property
    def pending(self) -> list[Work]:
        return list(self._works.values())

    def next_works(self, requests: int, slots: int) -> list[Work]:
        """Enough for a round of so many requests, in the order to start them."""
        threads = sum(isinstance(work, ThreadWork) for work in self._works.values())
        if self._has_news and threads < requests // 2:
            self._refill()
        walks = [work for work in self._works.values() if isinstance(work, WalkWork)]
        others = islice((work for work in self._works.values() if isinstance(work, ThreadWork)), requests)
        leading = max(1, slots // 4)  # Enough walks to stay ahead, and too few to crowd out the threads.
        works: list[Work] = [*walks[:leading], *others, *walks[leading:]]
        for site in dict.fromkeys(work.site for work in works):
            if not self.permission.knows(site):
                robots = RobotsWork(site)
                works.append(self._works.setdefault(robots.key, robots))
        return works

    def replay(self, rows: list[Capture]) -> None:
        self._is_counted = False
        touched: dict[WorkKey, Work] = {}
        for row in rows:
            if work := self._owner(row):
                work.record(row)
                touched[work.key] = work
                if row["kind"] == "robots" and not row["stop"]:
                    self.permission.learn(row)
        for key, work in touched.items():
            if not work.wanted():
                del self._works[key]
        self.new_sites -= {row["site"] for row in rows if row["listed"]}
        self._has_news |= self.backlog > 0 or not self._works or any(row["listed"] for row in rows)

    def count(self) -> None:
        """Bring the counts in `sites` up to the last round."""
        if not self._is_counted:
            attempt_log.count_threads(self._states(), self.sites)
            self._is_counted = True

    def _states(self) -> DataFrame:
        return attempt_log.thread_states(self._lake, self.sites, self._refetch_before, self._refreshed_at)

    def _refill(self) -> None:
        self.count()
        pending = sum(coverage.pending for coverage in self.sites.values())
        found = []
        if pending:
            found = attempt_log.collected(
                attempt_log.pending_threads(self._states(), self._run_id, MOST_THREADS_QUEUED)
            )
        self._add_threads(found)
        self.backlog = pending - len(found) if len(found) == MOST_THREADS_QUEUED else 0
        for coverage in self.sites.values():
            if walk := coverage.next_walk(self._started_at):
                self._add_walk(walk)
        self._close_gaps()
        self._look_again_for_missing()
        self._has_news = False

    def _look_again_for_missing(self) -> None:
        """It comes last, so that an outage or a listing that still shows them has had its say."""
        busy = {work.site for work in self._works.values()}
        sites = [
            site for site, c in self.sites.items() if c.states["missing"] and c.is_walked and site not in busy
        ]
        if sites:
            missed = attempt_log.missed_threads(
                self._states(), sites, self._started_at, self._run_id, MOST_THREADS_QUEUED
            )
            self._add_threads(attempt_log.collected(missed))

    def _close_gaps(self) -> None:
        """Below a cap on depth: first by tag, which is cheap, then id by id."""
        for key, work in list(self._works.items()):
            if isinstance(work, WalkWork) and work.walk.tag and not self.sites[work.site].shortfall:
                del self._works[key]
        walking = {work.site for work in self._works.values() if isinstance(work, WalkWork)}
        short = {site: c for site, c in self.sites.items() if c.has_gap and site not in walking}
        for walk in attempt_log.unwalked_tags(self._lake, short, MOST_TAGS_QUEUED) if short else ():
            self._add_walk(walk)
        # Ids wait for the threads, whose answers rule out many of them.
        busy = {work.site for work in self._works.values()}
        short = {site: c for site, c in short.items() if site not in busy and c.probes_left}
        if short:
            below = {site: coverage.walks["first"].oldest_id for site, coverage in short.items()}
            limit = sum(min(c.probes_left, max(MIN_PROBES, 2 * c.shortfall)) for c in short.values())
            ids = attempt_log.untried_ids(self._lake, below, self._run_id, min(limit, MOST_THREADS_QUEUED))
            self._add_threads(attempt_log.collected(ids))

    def _add_walk(self, walk: Walk) -> None:
        if walk.role != "tag":
            self.sites[walk.site].walks[walk.role] = walk
        if not walk.end:
            self._works[walk.key] = WalkWork(walk)

    def _add_threads(self, threads: list[Row]) -> None:
        begun: dict[str, ThreadWork] = {}
        for thread in threads:
            work = ThreadWork(thread["site"], thread["question_id"], thread["doubt"])
            if self._works.setdefault(work.key, work) is work and (generation := thread.get("generation")):
                begun[generation] = work
        for row in attempt_log.rows_of_generations(self._lake, begun) if begun else ():
            begun[row["generation"] or row["capture_id"]].record(row)

    def _owner(self, row: Capture) -> Work | None:
        if not (site := row["site"]):
            return None
        if row["walk"]:
            walk = Walk.from_json(row["walk"])
            self.backlog += len(row["listed"] or ()) if walk.role == "first" else 0
            return self._works[walk.key]
        work = RobotsWork(site) if row["question_id"] is None else ThreadWork(site, row["question_id"])
        self.backlog -= work.key not in self._works  # The task took it straight from a listing.
        return self._works.setdefault(work.key, work)


def seconds_until_due(works: list[Work]) -> float:
    """How long until any of them may be tried. A site's robots.txt comes before all else."""
    works = [work for work in works if isinstance(work, RobotsWork)] or works
    setbacks = (work.setbacks.get(request.url) for work in works for request in work.wanted())
    due = min((s.retry_at.timestamp() if s and s.retry_at else 0 for s in setbacks), default=0)
    return max(0, due - time.time())
