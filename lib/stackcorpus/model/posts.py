"""One question, answer or comment, in the one shape that every source is read into.

Times are UTC text, `2012-06-27T13:51:36Z`: it sorts as time does, and no session's time zone can move it.
None always means that the source does not say.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

PostKind = Literal["question", "answer", "comment"]
PageKind = Literal["listing", "question", "answers", "comments"]
Source = Literal["pages", "api", "dump"]
# What `clean --erase-forgotten` has taken out of a post.
Erasure = Literal[
    "name",  # A name, but not from a body that ships.
    "mentions",  # Names or links in its text too. `body` is then its finished Markdown.
    "post",  # All its text. It never ships.
]
ClosedReason = Literal[
    "duplicate",
    "off-topic",
    "unclear",
    "too-broad",
    "opinion-based",
    "not-a-real-question",
    "too-localized",
    "other",
]


def utc_text(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(slots=True)
class Post:
    kind: PostKind
    post_id: int  # For a comment, the post that it stands under.
    body: str  # HTML, except for a dump's comment, which is the text that its author typed.
    score: int | None
    creation_date: str | None
    user_id: int | None = None  # None when there is no account behind the post.
    author_name: str | None = None  # The name that the source shows, with or without an account.
    reputation: int | None = None
    stated_license: str | None = None
    erasure: Erasure | None = None

    comment_id: int | None = None
    parent_comment_id: int | None = None

    # Questions and answers.
    last_edit_date: str | None = None
    last_content_edit_date: str | None = None  # From history: when the licensed revision was written.
    is_community_wiki: bool | None = None
    comments_total: int | None = None
    is_accepted: bool | None = None  # Pages mark the answer; a dump names it on the question.

    # Questions.
    title: str | None = None
    tags: list[str] | None = None
    view_count: int | None = None
    view_count_is_exact: bool | None = None
    answers_total: int | None = None
    accepted_answer_id: int | None = None
    is_closed: bool | None = None
    closed_date: str | None = None
    closed_reason: ClosedReason | None = None
    duplicate_of: list[int] | None = None
    is_protected: bool | None = None
    protected_date: str | None = None
    is_locked: bool | None = None
    locked_date: str | None = None


@dataclass(slots=True)
class Origin:
    """Where a row of `posts` came from. Its columns stand beside those of `Post`."""

    source: Source
    site: str | None
    question_id: int | None
    batch_id: str  # The fetch round, page import or site's dump: the unit of incremental work.
    snapshot_date: str | None
    capture_id: str | None = None  # None for a dump.
    # Why the row is quarantined: "short-reason: detail". Such a row may lack every column of `Post`.
    problem: str | None = None
