"""What the parser says about a page, and the error that says why it cannot."""

from dataclasses import dataclass, field
from typing import Literal

from stackcorpus.errors import StackcorpusError
from stackcorpus.model.posts import PageKind, Post, Source

Reason = Literal[
    "challenge",
    "rate-limited",
    "maintenance",
    "not-found",
    "error-page",
    "truncated",
    "empty",
    "too-large",
    "not-stack-exchange",
    "unsupported-markup",
    "stripped",
    "altered",
    "missing-field",
    "no-body",
    "unknown-address",
    "bad-encoding",
]


class PageError(StackcorpusError):
    """The page cannot be read in full. The detail never quotes a post or a name."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)  # Both, so that the error survives pickling.
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"


@dataclass(slots=True, kw_only=True)
class Identity:
    kind: PageKind
    site: str
    url: str  # Our key for the page.
    question_id: int | None = None  # A comments reply does not name its question.
    post_id: int | None = None  # Comments replies only.
    page_number: int = 1
    captured_at: str | None = None


@dataclass(slots=True)
class ListedQuestion:
    """A listing shows one of the two dates, depending on its tab."""

    question_id: int
    creation_date: str | None = None
    last_activity_date: str | None = None
    answer_count: int | None = None
    tags: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Move:
    """A notice that the question lives on elsewhere. The ids are None where it links to no question."""

    kind: Literal["migrated", "merged"]
    site: str | None
    question_id: int | None


@dataclass(slots=True, kw_only=True)
class Page(Identity):
    source: Source = "pages"
    has_next_page: bool = False
    page_count: int = 1

    # In the page's order, each post followed by its comments.
    posts: list[Post] = field(default_factory=list)
    posts_with_hidden_comments: list[int] = field(default_factory=list)
    moved: Move | None = None

    # Listings.
    listed: list[ListedQuestion] = field(default_factory=list)
    stated_total: int | None = None
