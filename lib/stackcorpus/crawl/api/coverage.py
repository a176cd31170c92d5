"""Which walk through the API a site needs next."""

from dataclasses import dataclass

from stackcorpus.crawl.frontier.coverage import LISTING_LAG_SECONDS, Coverage
from stackcorpus.crawl.frontier.walks import Walk

_SHORTFALL_WORTH_A_WALK = 0.01  # The API's total is cached, so a smaller one proves little.


@dataclass
class ApiCoverage(Coverage):
    is_by_api = True

    @property
    def is_walked(self) -> bool:
        return bool(self.walks) and all(walk.end for walk in self.walks.values())

    @property
    def is_listed_in_full(self) -> bool:
        return self.is_walked and "created" in self.walks

    @property
    def relisted_at(self) -> float | None:
        return self.walks["created"].started_at if self._ended("created", "complete") else None

    def opening_walk(self, is_refresh: bool) -> Walk | None:
        return self._top_up() if not self.walks or (is_refresh and self.is_walked) else None

    def next_walk(self, run_started_at: float = 0) -> Walk | None:
        """While questions are missing, a fresh total says whether they were deleted."""
        if not self.is_walked or not self.shortfall:
            return None
        doubted_since = run_started_at if self.states["missing"] else 0
        if (self.counted_at or 0) < doubted_since:
            return self._top_up()
        is_due = self.relisted_at is None or self.relisted_at < doubted_since
        is_worth_it = self.shortfall >= _SHORTFALL_WORTH_A_WALK * (self.stated or 0)
        return Walk(self.site, "created") if is_due and is_worth_it else None

    def _top_up(self) -> Walk:
        """What has changed since the lake last had all of the site. If it never had, everything."""
        times = [walk.started_by_site for walk in self.walks.values()]
        if since := max(filter(None, [*times, self.dumped_at, self.covered_otherwise_at]), default=None):
            return Walk(self.site, "changed", since=since - LISTING_LAG_SECONDS)
        return Walk(self.site, "created")
