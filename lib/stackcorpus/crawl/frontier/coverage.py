"""How much of a site the crawl has found, and which walk comes next when the counts do not add up."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, Self

from stackcorpus.crawl.frontier.walks import API_ROLES, PAGE_SIZE, Role, Walk

# A thread's other states are whole, disagrees, unreadable, missing (not found once), gone, imported (and
# unchanged since) and no-question (an id that was tried in vain).
PENDING = ("new", "stale", "open")
LISTING_LAG_SECONDS = 600  # Listings are cached, so a refresh reaches this much further back.
# What a search may cost: so many requests in any case, and so many more for each question that it is after.
FREE_REQUESTS = 500
REQUESTS_PER_QUESTION = 20


@dataclass
class Coverage:
    """By a crawl of pages. `ApiCoverage` is the same for the API."""

    is_by_api: ClassVar[bool] = False
    site: str
    walks: dict[Role, Walk] = field(default_factory=dict)  # The latest of each role, but for tags.
    states: Counter[str] = field(default_factory=Counter)
    found: int = 0
    gone_in_total: int = 0  # Questions that are gone, but that the stated total still counts.
    unlisted: Counter[bool] = field(default_factory=Counter)  # Questions asked for by id, by their success.
    oldest_copy_at: float | None = None  # When the found thread that has waited longest was fetched.
    dumped_at: float | None = None
    # When the other route, pages or the API, began its last reading of the whole site, by the site's clock.
    covered_otherwise_at: float | None = None
    resumed_from: float = math.inf  # The start of the earliest walk that the last run left open.

    @classmethod
    def of(cls, site: str, walks: list[Walk], dumped_at: float | None = None) -> Self:
        coverage = cls(site, dumped_at=dumped_at)
        for walk in walks:
            if walk.site != site or walk.role == "tag":
                continue
            if (walk.role in API_ROLES) == cls.is_by_api:
                coverage.walks[walk.role] = walk
                if not walk.end and walk.started_at:
                    coverage.resumed_from = min(coverage.resumed_from, walk.started_at)
            elif walk.end == "complete" and walk.role in ("first", *API_ROLES):
                coverage.covered_otherwise_at = max(
                    coverage.covered_otherwise_at or 0, walk.started_by_site or 0
                )
        return coverage

    def reset_counts(self) -> None:
        self.states, self.found, self.gone_in_total, self.unlisted = Counter(), 0, 0, Counter()
        self.oldest_copy_at = None

    def count(
        self,
        state: str,
        is_listed: bool,
        is_found: bool,
        is_in_total: bool,
        number: int,
        first_asked_at: float | None = None,
    ) -> None:
        self.states[state] += number
        self.found += number * is_found
        self.gone_in_total += number * (state == "gone" and is_in_total)
        if not is_listed:
            self.unlisted[is_found] += number
        if is_found and first_asked_at:
            self.oldest_copy_at = min(first_asked_at, self.oldest_copy_at or math.inf)

    @property
    def _newest_walk(self) -> Walk | None:
        return max(self.walks.values(), key=lambda walk: walk.started_at or 0, default=None)

    @property
    def stated(self) -> int | None:
        """The total on the first page of the latest walk: all that it counts has had the time to be found."""
        return self._newest_walk.first_total if self._newest_walk else None

    @property
    def counted_at(self) -> float | None:
        return self._newest_walk.started_at if self._newest_walk else None

    @property
    def shortfall(self) -> int:
        return max(0, (self.stated or 0) - self.found - self.gone_in_total)

    @property
    def pending(self) -> int:
        return sum(self.states[state] for state in PENDING)

    @property
    def is_walked(self) -> bool:
        return "first" in self.walks and all(walk.end for walk in self.walks.values())

    @property
    def is_listed_in_full(self) -> bool:
        return self.is_walked

    @property
    def is_capped(self) -> bool:
        return self._ended("first", "capped") or self._ended("head", "capped")

    @property
    def is_refresh_capped(self) -> bool:
        """Until every thread has been fetched since, which makes up for the activity that it missed."""
        if not self._ended("active", "capped"):
            return False
        return (self.oldest_copy_at or 0) < (self.walks["active"].started_at or math.inf)

    @property
    def relisted_at(self) -> float | None:
        """A question that was known before this, and not listed since, has probably been deleted."""
        return self.walks["again"].started_at if self._ended("again", "complete") else None

    def reopen_doubtful_caps(self) -> None:
        """A cap that only failures showed may have been a long outage. Other walks start anew anyway."""
        for walk in self.walks.values():
            if walk.role in ("first", "head") and walk.end == "capped" and walk.has_failed_twice:
                walk.end = None

    def opening_walk(self, is_refresh: bool) -> Walk | None:
        """The walk that a run starts, beside those that it takes up again."""
        if "first" not in self.walks:
            return Walk(self.site, "first")
        return self.refresh_walk() if is_refresh else None

    def refresh_walk(self) -> Walk | None:
        first, last = self.walks.get("first"), self.walks.get("active")
        if first is None or first.started_by_site is None or (last and not last.end):
            return None
        if last and self.is_refresh_capped:
            return Walk(self.site, "active", since=last.since)
        # The first crawl does not fetch again what the API gave before it.
        earliest = min(first.started_by_site, self.covered_otherwise_at or math.inf)
        since = (last and last.started_by_site) or earliest
        return Walk(self.site, "active", since=since - LISTING_LAG_SECONDS)

    def next_walk(self, run_started_at: float = 0) -> Walk | None:
        """Each runs at most once after the first crawl or a refresh, and once a run while any is missing."""
        if not self.is_walked:
            return None
        first = self.walks["first"]
        has_moved = first.total != first.first_total and "head" not in self.walks
        if (has_moved or self.shortfall) and self._is_due("head", run_started_at) and first.deepest > 1:
            newest = max(walk.newest_id or 0 for walk in self.walks.values() if walk.role != "active")
            return Walk(self.site, "head", down_to_id=newest)
        if self.is_capped or not self._is_due("again", run_started_at):
            return None
        # A search for deletions may cost more than one for a few questions that slipped by.
        allowance = FREE_REQUESTS if self.states["missing"] else 0
        is_short = self.shortfall and self._affords_walk(self.shortfall, allowance)
        surplus = self.found - self.stated if self.stated and "active" in self.walks else 0
        has_deletions = surplus > 0 and self._affords_walk(surplus, FREE_REQUESTS)
        return Walk(self.site, "again") if is_short or has_deletions else None

    @property
    def has_gap(self) -> bool:
        """Whether questions lie below the depth that the listing can be paged to."""
        return self.is_walked and self.is_capped and self.shortfall > 0

    @property
    def probes_left(self) -> int:
        """How many more ids may be tried in vain."""
        allowed = FREE_REQUESTS + REQUESTS_PER_QUESTION * (self.shortfall + self.unlisted[True])
        return max(0, allowed - self.unlisted[False])

    def _affords_walk(self, questions: int, allowance: int) -> bool:
        return math.ceil((self.stated or 0) / PAGE_SIZE) <= allowance + REQUESTS_PER_QUESTION * questions

    def _ended(self, role: Role, how: str) -> bool:
        return role in self.walks and self.walks[role].end == how

    def _doubted_since(self, run_started_at: float) -> float:
        """Missing questions call for a walk of this run. One that it resumed counts, or none might ever."""
        return min(run_started_at, self.resumed_from) if self.states["missing"] else 0

    def _is_due(self, role: Role, run_started_at: float) -> bool:
        walk, active = self.walks.get(role), self.walks.get("active")
        since = max((active and active.started_at) or 0, self._doubted_since(run_started_at))
        return walk is None or (walk.started_at or math.inf) < since
