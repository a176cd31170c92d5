"""`raw_pages`: every page as it was served, and every attempt that brought none.

Rows are appended and deleted, never changed. That is what lets `parse` skip the batches it has seen.
"""

from datetime import datetime
from typing import Literal, TypedDict

import zstandard

Outcome = Literal[
    "ok",  # A page, in `body`.
    "missing",  # The site said once that it has no such question. Its stored thread still ships.
    "gone",  # For a question, a tombstone: it hides every older version of the thread, a dump's too.
    "failed",  # An attempt that brought no page.
    "unreadable",  # An imported file that does not say which page it is. Quarantined, with `problem`.
]
CaptureKind = Literal[
    "listing",
    "question",  # A question's first page, or its whole thread as the API's JSON.
    "answers",
    "comments",
    "robots",
    "api",  # A request to the API. Its threads have rows of their own.
    "api-filter",
]
Verdict = Literal[
    "whole",
    "disagrees",  # The thread's parts still contradicted each other when it was last fetched again.
    "unreadable",  # A page of it is stored, but this parser cannot read it.
    "gone",  # On a tombstone that has good evidence. Lakes of format 1 hold some that have not.
]


class Listed(TypedDict):
    question_id: int
    active_at: datetime | None


class Commented(TypedDict):
    post_id: int
    commented_at: datetime


class Expansion(TypedDict):
    post_id: int
    comments_total: int | None


class Capture(TypedDict, total=False):
    url: str  # The address that we build (network.urls); for an unreadable file, where it was found.
    site: str | None
    kind: CaptureKind | None
    question_id: int | None
    post_id: int | None  # Of a list of comments.
    page_number: int | None
    outcome: Outcome
    problem: str | None  # "short-reason: detail"
    origin: Literal["fetch", "import"]
    fetched_at: datetime | None  # When the page was captured. Never a file's time.
    batch_id: str  # The fetch round or the import, unique to one commit.
    capture_id: str  # Unique to this row.
    # The capture_id of the question page that this part was fetched for. None on an imported part.
    generation: str | None
    sha256: str | None  # Of the bytes as served.
    body: bytes | None  # Compressed; read it with `page_bytes`.
    is_reduced: bool | None  # After an erasure, `body` is only a JSON list of the page's remaining posts.

    # The rest is written by `fetch` alone: what each attempt cost, and what is left to fetch.
    requests: int | None  # HTTP requests behind this row: redirects add to it.
    billed: int | None
    attempt: int | None  # From 1, for this URL in this run.
    retry_at: datetime | None  # None on a failure that the run gave up.
    stop: str | None  # Why the run ended at this row.
    site_time: datetime | None  # The site's own clock, which its activity dates compare with.
    stated_total: int | None  # Questions on a listing, answers on a question page.
    page_count: int | None
    found_ids: list[int] | None  # Answers on a page of a thread, comments in a list of them.
    expansions: list[Expansion] | None  # Posts whose comments the page hides.
    listed: list[Listed] | None
    tags: list[str] | None  # Of the listed questions.
    walk: str | None  # JSON: where the walk through a listing stood after this row.
    edition: int | None  # Which try this is, from 1, to get a thread whose parts agree.
    verdict: Verdict | None  # On the last row that a thread needed.
    commented: list[Commented] | None  # The new comments that the API listed.
    rest_until: datetime | None  # The end of a pause that the API asked for.
    quota: int | None  # Requests that the API allows a day.


def compress_page(served: bytes) -> bytes:
    return zstandard.compress(served, 1)


def page_bytes(body: bytes) -> bytes:
    """The bytes as served, from the `body` column."""
    return zstandard.decompress(body)
