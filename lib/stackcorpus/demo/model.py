"""What the stand-in sites hold. Everything is mutable, and pages are rendered from it on each request.

Times are UTC text, `2012-06-27T13:51:36Z`. Questions and answers of a site share one range of ids.
"""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from time import time
from typing import Literal

from stackcorpus.network.licenses import ERAS


def license_at(moment: str) -> str:
    return next(name for name, since in ERAS if moment >= since)


def epoch(moment: str) -> int:
    return int(datetime.fromisoformat(moment).timestamp())


def slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:80] or "untitled"


@dataclass(frozen=True)
class User:
    id: int | None  # None for a deleted account, whose name is still shown.
    name: str
    reputation: int = 1


@dataclass(kw_only=True)
class Comment:
    id: int
    text: str  # As typed. Code spans and links are the only markup that is rendered.
    author: User
    created: str
    score: int = 0
    parent_id: int | None = None  # Shown only where comments are threaded.

    @property
    def html(self) -> str:
        def markup(found: re.Match[str]) -> str:
            return f"<code>{found[1]}</code>" if found[1] else f'<a href="{found[3]}">{found[2]}</a>'

        return re.sub(r"`([^`]+)`|\[([^]]+)\]\((https?://[^)\s]+)\)", markup, html.escape(self.text))

    @property
    def license(self) -> str:
        return license_at(self.created)


@dataclass(kw_only=True)
class Post:
    """An answer, and the part of a question that is like one."""

    id: int
    body: str  # HTML
    author: User
    created: str
    score: int = 0
    edited: str | None = None
    editor: User | None = None  # The author, unless given.
    is_wiki: bool = False
    comments: list[Comment] = field(default_factory=list)

    @property
    def license(self) -> str:
        return license_at(self.edited or self.created)


@dataclass(kw_only=True)
class Thread(Post):
    title: str
    tags: list[str]
    views: int = 1
    answers: list[Post] = field(default_factory=list)
    accepted_id: int | None = None
    closed: str | None = None
    closed_reason: Literal["duplicate", "off-topic", "opinion-based"] = "duplicate"
    duplicate_of: int | None = None  # With `closed` and no answers, visitors are redirected to it.
    protected: str | None = None
    locked: str | None = None
    # Either takes the question off the listings and redirects its address.
    merged_into: int | None = None
    migrated_to: tuple[str, int] | None = None

    @property
    def posts(self) -> list[Post]:
        return [self, *self.answers]

    @property
    def has_moved(self) -> bool:
        return self.merged_into is not None or self.migrated_to is not None

    @property
    def last_activity(self) -> str:
        """New posts and edits count. Comments and votes do not, as on the real sites."""
        return max(post.edited or post.created for post in self.posts)


@dataclass(kw_only=True)
class Site:
    host: str
    name: str
    threads: dict[int, Thread] = field(default_factory=dict)  # Removing one makes it answer 404.
    has_mathjax: bool = False
    has_threaded_comments: bool = False  # Under answers only.

    def listed(self) -> Iterator[Thread]:
        return (thread for thread in self.threads.values() if not thread.has_moved)

    def find(self, post_id: int) -> tuple[Thread, Post] | None:
        if thread := self.threads.get(post_id):
            return thread, thread
        found = ((t, answer) for t in self.threads.values() for answer in t.answers if answer.id == post_id)
        return next(found, None)


class Network:
    """The sites by host. `clock` gives the `serverTime` of pages, in epoch seconds."""

    def __init__(self, *sites: Site, clock: Callable[[], float] = time) -> None:
        self.sites = {site.host: site for site in sites}
        self.clock = clock
