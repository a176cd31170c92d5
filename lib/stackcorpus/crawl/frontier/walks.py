"""A walk through a listing that notices when the listing shifts under it.

Several pages are requested at once, but they are taken in by their numbers. Whichever of two neighbours was
served first, a question can only have slipped between them if the second states the smaller total.
"""

import json
import math
from dataclasses import asdict, dataclass, field
from statistics import median_low
from typing import Literal, Self
from urllib.parse import quote

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier.work import FROM_CRAWLBASE, Request, Work, WorkKey, reason_of

PAGE_SIZE = 50
SLOTS_PER_PAGE = 20  # One page leads to some sixty other requests, so this stays well ahead of them.
MAX_STEPS_BACK = 5  # At one place, on a listing that never holds still.
_NO_SIGN_OF_A_CAP = (
    "connection",
    "challenge",
    "rate-limited",
    "maintenance",
    "unreadable-listing",
    "unexpected",
)
Role = Literal[
    "first",  # All of the newest-first listing.
    "head",  # Its top again, for what was asked in the meantime.
    "again",  # All of it again, when the counts do not add up.
    "tag",  # One tag's, to get below a cap on depth.
    "active",  # The listing by activity, back to the last crawl.
    "created",  # Through the API: every question, oldest first.
    "changed",  # Through the API: the comments and the questions that are newer than the lake's.
]
API_ROLES = ("created", "changed")
_NEW_IN_AN_API_REPLY = 99  # Of 100: the first repeats the last of the reply before.


@dataclass(slots=True)
class Walk:
    """Times are seconds since 1970."""

    site: str
    role: Role
    tag: str | None = None
    down_to_id: int | None = None  # A head walk ends here.
    since: float | None = None  # How far back a refresh reaches, by the site's clock.

    end: Literal["complete", "capped"] | None = None
    page: int = 1  # The next to read.
    deepest: int = 0
    page_size: int = 0  # As served.
    total: int | None = None  # As last stated.
    last_ids: list[int] = field(default_factory=list)
    give_ups: int = 0
    steps_back: int = 0

    # Through the API.
    step: Literal["total", "comments", "questions"] = "total"
    cursor: int = 0  # The date that the next request starts at.
    dumped_at: float | None = None  # The date of the dump that a top-up builds on.
    had_empty_step: bool = False  # Which an outage could explain, so the next top-up covers that time again.

    # From its first page.
    started_at: float | None = None
    started_by_site: float | None = None
    first_total: int | None = None
    newest_id: int | None = None

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))

    @property
    def key(self) -> WorkKey:
        return ("walk", self.site, self.role, self.tag)

    @property
    def oldest_id(self) -> int:
        """The median, as a migrated question has a new id and an old date."""
        return median_low(self.last_ids or [1])

    @property
    def last_page(self) -> int:
        """By the stated total."""
        return math.ceil((self.total or 0) / (self.page_size or PAGE_SIZE))

    @property
    def has_failed_twice(self) -> bool:
        """At its next page. One run's worth of errors may be an outage; two are taken as a cap."""
        return self.give_ups > 1 and (self.page > 1 or self.tag is not None)

    @property
    def pages_left(self) -> int:
        if self.end or self.role in ("head", "active", "changed"):
            return int(not self.end)
        if self.role == "created":
            return max(1, api_replies_for(self.total or 0) - self.deepest)
        return max(1, self.last_page - self.page + 1)


def api_replies_for(questions: int) -> int:
    return max(1, math.ceil((questions - 1) / _NEW_IN_AN_API_REPLY))


def listing_request(walk: Walk, page: int | None = None) -> Request:
    page = page or walk.page
    path = "/questions" + (f"/tagged/{quote(walk.tag, safe='')}" if walk.tag else "")
    start = f"https://{walk.site}{path}?tab={'active' if walk.role == 'active' else 'newest'}"
    url = start + (f"&page={page}" if page > 1 else "")
    address = f"{start}&pagesize={PAGE_SIZE}&page={page}"
    return Request("listing", walk.site, url, address, page_number=page)


class WalkWork(Work):
    def __init__(self, walk: Walk, slots: int = 1) -> None:
        super().__init__(walk.site, walk.key)
        self.walk = walk
        # Most walks of a tag or of the top are short, and many of them run side by side.
        self._pages_at_once = 1 if walk.role in ("head", "tag") else math.ceil(slots / SLOTS_PER_PAGE)
        self._early: dict[int, Capture] = {}  # Pages that came before their turn.

    def needs(self) -> list[Request]:
        walk = self.walk
        if walk.end:
            return []
        last = (
            walk.page if walk.has_failed_twice else min(walk.page + self._pages_at_once - 1, walk.last_page)
        )
        pages = [walk.page, *(page for page in range(walk.page + 1, last + 1) if page not in self._early)]
        return [listing_request(walk, page) for page in pages]

    def record(self, row: Capture) -> None:
        if self.walk.has_failed_twice and _may_be_a_cap(row):
            # The cap still stands, which is worth no retries and is no failure of this run.
            row["outcome"], row["retry_at"] = "gone", None
        super().record(row)

    def _learn(self, row: Capture) -> None:
        walk, page = self.walk, row.get("page_number") or self.walk.page
        if page >= walk.page and not row.get("retry_at"):
            self._early[page] = row | {"body": None}
        while not walk.end and (page := walk.page) in self._early:
            _take_in(walk, self._early.pop(page))
            if walk.page < page:  # It has stepped back, so the later pages are out of date too.
                self._early.clear()
        row["walk"] = json.dumps(asdict(walk))


def _take_in(walk: Walk, row: Capture) -> None:
    if row["outcome"] == "ok":
        _advance(walk, row)
    elif row["outcome"] == "gone":
        walk.end = _broken_off(walk)
    elif _may_be_a_cap(row):
        walk.give_ups += 1
        if walk.has_failed_twice:
            walk.end = "capped"


def _may_be_a_cap(row: Capture) -> bool:
    """A cap may show as an error, or as a page too deep to be served in time."""
    if row["outcome"] != "failed" or row.get("stop"):
        return False
    return reason_of(row) not in _NO_SIGN_OF_A_CAP and FROM_CRAWLBASE not in (row.get("problem") or "")


def _advance(walk: Walk, row: Capture) -> None:
    listed, total = row.get("listed") or [], row.get("stated_total")
    ids = [question["question_id"] for question in listed]
    if walk.started_at is None and (fetched_at := row["fetched_at"]):
        walk.started_at = fetched_at.timestamp()
        walk.started_by_site = (row.get("site_time") or fetched_at).timestamp()
        walk.first_total, walk.newest_id, walk.page_size = total, max(ids, default=0), len(ids)

    is_new_ground = walk.page > walk.deepest
    # Deletions pull questions up onto pages that were already read. An overlap proves that none slipped by.
    has_seam = bool(walk.last_ids) and set(ids).isdisjoint(walk.last_ids)
    shrinkage = walk.total - total if walk.total and total and has_seam else 0
    is_repeat = is_new_ground and ids == walk.last_ids and total == walk.total
    walk.steps_back = 0 if is_new_ground else walk.steps_back
    walk.deepest, walk.give_ups = max(walk.deepest, walk.page), 0
    walk.total = total or walk.total

    if shrinkage > 0 and walk.steps_back < MAX_STEPS_BACK:
        walk.page = max(1, walk.page - math.ceil(shrinkage / (walk.page_size or PAGE_SIZE)))
        walk.steps_back, walk.last_ids = walk.steps_back + 1, []
    elif not ids or is_repeat:
        walk.end = _broken_off(walk)
    else:
        walk.last_ids = ids
        walk.page += 1
        if _is_far_enough(walk, row):
            walk.end = "complete"
        elif walk.page > (row.get("page_count") or 1):
            walk.end = _ending(walk)


def _is_far_enough(walk: Walk, row: Capture) -> bool:
    if walk.down_to_id is not None:
        return walk.last_ids[-1] <= walk.down_to_id
    dates = [moment for question in row["listed"] or () if (moment := question["active_at"])]
    return walk.since is not None and bool(dates) and dates[-1].timestamp() < walk.since


def _broken_off(walk: Walk) -> Literal["complete", "capped"]:
    """A page is not there. With no total to go by, the pager that promised it is believed."""
    return "capped" if walk.total is None and walk.page > 1 else _ending(walk)


def _ending(walk: Walk) -> Literal["complete", "capped"]:
    """The listing has no page `walk.page`. A short last page is its true end, if the total is near."""
    unseen = (walk.total or 0) - max(0, walk.page - 2) * walk.page_size - len(walk.last_ids)
    is_full = len(walk.last_ids) == walk.page_size
    tolerance = 0 if is_full else max(walk.page_size // 10, (walk.total or 0) // 1000)
    return "capped" if unseen > tolerance else "complete"
