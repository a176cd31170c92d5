"""What is left to ask of the API: the walks first, and then questions by id."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import batched

from stackcorpus.captures import Capture
from stackcorpus.crawl.api.coverage import ApiCoverage
from stackcorpus.crawl.api.protocol import PAGE_SIZE, out_of_quota
from stackcorpus.crawl.api.work import ApiPermission, DateWalkWork, IdsWork, Wanted
from stackcorpus.crawl.frontier import attempt_log, states
from stackcorpus.crawl.frontier.queue import Frontier
from stackcorpus.crawl.frontier.walks import Walk
from stackcorpus.crawl.frontier.work import Work
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row

_WITNESSES = 5


class ApiFrontier(Frontier):
    def __init__(self, lake: Lake, settings: FetchSettings, sites: list[str], run_id: str) -> None:
        walks, dumped_at = attempt_log.last_walks(lake), attempt_log.dump_times(lake)
        coverages = [ApiCoverage.of(site, walks, dumped_at.get(site)) for site in sites]
        super().__init__(lake, settings, coverages, ApiPermission(has_consent=True), run_id)
        self.not_before = attempt_log.end_of_backoff(lake)
        self._has_key = bool(settings.api_key or settings.api_key_secret)
        self._quota: int | None = None
        self._requests = 0

    def limit(self, requests: int) -> int:
        """The API counts by address, so executors with several addresses could pass its quota unawares."""
        if self._quota is None:
            return requests
        if self._requests >= self._quota:
            raise StackcorpusError(out_of_quota(self._has_key))
        return min(requests, self._quota - self._requests)

    def replay(self, rows: list[Capture]) -> None:
        super().replay(rows)
        for row in rows:
            self._requests += row["requests"] or 0
            self._quota = row["quota"] or self._quota
            if row["rest_until"]:
                self.not_before = max(self.not_before, row["rest_until"].timestamp())

    def pending_requests(self) -> Counter[str]:
        works = self._works.values()
        requests = sum(work.walk.pages_left if isinstance(work, DateWalkWork) else 1 for work in works)
        return Counter(api=requests + math.ceil(self.backlog / PAGE_SIZE))

    def _needs_refill(self, requests: int) -> bool:
        return not self._works

    def _walk_work(self, walk: Walk) -> Work:
        return DateWalkWork(walk)

    def _add_threads(self, threads: list[Row]) -> None:
        groups: dict[tuple[str, bool], list[Wanted]] = defaultdict(list)
        for thread in threads:
            wanted = Wanted(thread["question_id"], thread["doubt"], thread["edition"])
            groups[thread["site"], wanted.doubt == "missed"].append(wanted)
        # A request that can make tombstones also asks for a few questions that must be there.
        doubted = [site for site, is_missed in groups if is_missed]
        live = states.latest_served(self._states(), doubted, _WITNESSES) if doubted else {}
        for (site, is_missed), questions in groups.items():
            witnesses = live.get(site, []) if is_missed else []
            if is_missed and not witnesses:
                questions = [replace(question, doubt="unlisted") for question in questions]
            for some in batched(questions, PAGE_SIZE - len(witnesses)):
                work = IdsWork(site, list(some), witnesses)
                self._works[work.key] = work

    def _owner(self, row: Capture) -> Work | None:
        if row["walk"]:
            return self._works[Walk.from_json(row["walk"]).key]
        return self._works.get(("filter",) if row["kind"] == "api-filter" else ("ids", row["url"]))
