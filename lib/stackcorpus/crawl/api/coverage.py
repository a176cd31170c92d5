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
        is_due = self.is_walked and (is_refresh or self._has_older_dump)
        return self._top_up() if is_due or not self.walks else None

    def next_walk(self, run_started_at: float = 0) -> Walk | None:
        """While questions are missing, a fresh total says whether they were deleted."""
        if not self.is_walked or not self.shortfall:
            return None
        doubted_since = self._doubted_since(run_started_at)
        if (self.counted_at or 0) < doubted_since:
            return self._top_up()
        is_due = self.relisted_at is None or self.relisted_at < doubted_since
        is_worth_it = self.shortfall >= _SHORTFALL_WORTH_A_WALK * (self.stated or 0)
        return Walk(self.site, "created") if is_due and is_worth_it else None

    @property
    def _all_read_at(self) -> float | None:
        return self.walks["created"].started_by_site if "created" in self.walks else None

    @property
    def _has_older_dump(self) -> bool:
        """Whether an import has replaced the dump that the last top-up built on by an earlier one."""
        last, held_until = self.walks.get("changed"), max(self.dumped_at or 0, self._all_read_at or 0)
        return last is not None and held_until < (last.dumped_at or 0)

    def _top_up(self) -> Walk:
        """What has changed since the lake last had all of the site. If it never had, everything."""
        last = self.walks.get("changed")
        # A crawl does not fetch again what the API gave before it, so only a first top-up builds on one.
        times = [self.dumped_at, self._all_read_at if self.walks else self.covered_otherwise_at]
        if last and last.since is not None and not self._has_older_dump:
            times.append(last.since + LISTING_LAG_SECONDS if last.had_empty_step else last.started_by_site)
        if since := max(filter(None, times), default=None):
            return Walk(self.site, "changed", since=since - LISTING_LAG_SECONDS, dumped_at=self.dumped_at)
        return Walk(self.site, "created")
