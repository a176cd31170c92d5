"""What is left of a crawl of pages: listings and threads side by side, then what lies below a cap."""

from collections import Counter

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier import attempt_log
from stackcorpus.crawl.frontier.coverage import Coverage
from stackcorpus.crawl.frontier.queue import MOST_THREADS_QUEUED, Frontier
from stackcorpus.crawl.frontier.robots import Permission, RobotsWork
from stackcorpus.crawl.frontier.threads import ThreadWork
from stackcorpus.crawl.frontier.walks import PAGE_SIZE, Walk, WalkWork
from stackcorpus.crawl.frontier.work import Work
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row
from stackcorpus.tables import RAW_PAGES

MOST_TAGS_QUEUED = 1000
MIN_PROBES = 50


class PageFrontier(Frontier):
    def __init__(self, lake: Lake, settings: FetchSettings, sites: list[str], run_id: str) -> None:
        self._slots = settings.slots
        walks = attempt_log.last_walks(lake)
        coverages = [Coverage.of(site, walks) for site in sites]
        super().__init__(lake, settings, coverages, Permission(settings.consent is not None), run_id)
        for walk in walks:
            if walk.role == "tag" and walk.site in self.sites:
                self._add_walk(walk)
        self._has_news = lake.exists(RAW_PAGES)  # Whether the attempt log may hold work that is not here.
        self.new_sites = frozenset(
            c.site for c in coverages if c.walks["first"].deepest == 0 and not c.covered_otherwise_at
        )

    def replay(self, rows: list[Capture]) -> None:
        super().replay(rows)
        self.new_sites -= {row["site"] for row in rows if row["listed"]}
        self._has_news |= self.backlog > 0 or not self._works or any(row["listed"] for row in rows)

    def pending_requests(self) -> Counter[str]:
        pending = Counter({"question": self.backlog})
        for work in self._works.values():
            if isinstance(work, WalkWork):
                pending["listing"] += work.walk.pages_left
                if work.walk.role == "first" and work.walk.total:
                    pending["question"] += max(0, work.walk.total - (work.walk.page - 1) * PAGE_SIZE)
            else:
                pending.update(request.kind for request in work.wanted())
        return pending

    def _needs_refill(self, requests: int) -> bool:
        return self._has_news and sum(isinstance(w, ThreadWork) for w in self._works.values()) < requests // 2

    def _refill(self) -> None:
        super()._refill()
        self._has_news = False

    def _walk_work(self, walk: Walk) -> Work:
        return WalkWork(walk, self._slots)

    def _look_further(self) -> None:
        self._close_gaps()
        super()._look_further()

    def _close_gaps(self) -> None:
        """Below a cap on depth: first by tag, which is cheap, then id by id."""
        for key, work in list(self._works.items()):
            if isinstance(work, WalkWork) and work.walk.tag and not self.sites[work.site].shortfall:
                del self._works[key]
        walking = {work.site for work in self._works.values() if work.is_walk}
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

    def _add_threads(self, threads: list[Row]) -> None:
        begun: dict[str, ThreadWork] = {}
        for thread in threads:
            work = ThreadWork(thread["site"], thread["question_id"], thread["doubt"])
            if self._works.setdefault(work.key, work) is work and (generation := thread.get("generation")):
                begun[generation] = work
        for row in attempt_log.rows_of_generations(self._lake, begun) if begun else ():
            begun[row["generation"] or row["capture_id"]].record(row)

    def _owner(self, row: Capture) -> Work:
        if row["walk"]:
            walk = Walk.from_json(row["walk"])
            self.backlog += len(row["listed"] or ()) if walk.role == "first" else 0
            return self._works[walk.key]
        site = row["site"] or ""
        work = RobotsWork(site) if row["question_id"] is None else ThreadWork(site, row["question_id"])
        self.backlog -= work.key not in self._works  # The task took it straight from a listing.
        return self._works.setdefault(work.key, work)
