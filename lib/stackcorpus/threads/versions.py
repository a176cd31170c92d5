"""The versions of one thread that a lake holds: one for each capture of its question page, and the dump's."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from stackcorpus.model.arrow_rows import Row

UNKNOWN_TIME = -1  # Older than any other.


@dataclass(slots=True)
class Version:
    question: Row
    time: int  # Microseconds since 1970.
    captures: set[str | None]  # What it was read from; a dump's rows have None.
    answers: dict[int, Row] = field(default_factory=dict)
    comments: dict[int, dict[int, Row]] = field(default_factory=dict)  # By post, then by their own id.
    # For each post, how many of the comments that its total counts are known to be gone.
    removed_comments: dict[int, int] = field(default_factory=dict)
    removed_answers: int = 0

    def add(self, posts: Iterable[Row]) -> None:
        """A post that is seen again takes the place of the earlier copy, with its comments."""
        comments: dict[int, dict[int, Row]] = defaultdict(dict)
        for post in posts:
            if post["kind"] == "comment":
                comments[post["post_id"]][post["comment_id"]] = post
            elif post["kind"] == "answer":
                self.answers[post["post_id"]] = post
                self.comments.pop(post["post_id"], None)
        self.comments.update(comments)

    def expand(self, post_id: int, comments: list[Row]) -> None:
        """The full list replaces the comments that the page showed."""
        post = self.question if post_id == self.question["post_id"] else self.answers.get(post_id)
        if post is not None:
            full = {comment["comment_id"]: comment for comment in comments}
            self.removed_comments[post_id] = len(self.comments.get(post_id, {}).keys() - full.keys())
            self.comments[post_id] = full

    def posts(self) -> list[Row]:
        posts = [self.question, *self.answers.values()]
        for post_id, comments in self.comments.items():
            if post_id in self.answers or post_id == self.question["post_id"]:
                posts += comments.values()
        return posts


def capture_time(capture: Row) -> int:
    return UNKNOWN_TIME if capture["captured_at"] is None else int(capture["captured_at"])


def versions_of(posts: list[Row], captures: list[Row]) -> list[Version]:
    by_capture: dict[str | None, list[Row]] = defaultdict(list)
    for post in posts:
        by_capture[post["capture_id"]].append(post)
    versions = [dump] if (dump := _from_dump(by_capture[None])) else []
    if not captures:
        return versions
    pages = sorted(captures, key=lambda page: (capture_time(page), page["url"], page["capture_id"]))
    found = [_from_pages(page, pages, by_capture) for page in pages if page["page_kind"] == "question"]
    return [*filter(None, found), *versions]


def _question_among(posts: list[Row]) -> Row | None:
    for post in posts:
        if post["kind"] == "question":
            return post
    return None


def _from_dump(posts: list[Row]) -> Version | None:
    if (question := _question_among(posts)) is None:
        return None
    version = Version(question, _time_of_dump(question["snapshot_date"]), {None})
    version.add(posts)
    return version


@cache
def _time_of_dump(snapshot: str | None) -> int:
    return int(datetime.fromisoformat(snapshot).timestamp()) * 10**6 if snapshot else UNKNOWN_TIME


def _from_pages(first: Row, pages: list[Row], posts: dict[str | None, list[Row]]) -> Version | None:
    if (question := _question_among(posts[first["capture_id"]])) is None:
        return None
    others = pages if question["source"] == "pages" else []  # The API gives a thread in one piece.
    parts = [page for page in others if page["page_kind"] != "question" and _belongs(page, first)]
    version = Version(question, capture_time(first), {page["capture_id"] for page in (first, *parts)})
    for page in (first, *parts):
        if page["page_kind"] != "comments":
            version.add(posts[page["capture_id"]])
    newest_lists = {page["post_id"]: page for page in parts if page["page_kind"] == "comments"}
    for post_id, page in newest_lists.items():
        # An empty list cannot be told from one that is not parsed yet, so it proves no deletion.
        if comments := posts[page["capture_id"]]:
            version.expand(post_id, comments)
    return version


def _belongs(part: Row, first: Row) -> bool:
    """A thread is one generation: otherwise posts that were deleted in between would come back."""
    if part["generation"] is not None:
        return bool(part["generation"] == first["capture_id"])
    return capture_time(part) >= capture_time(first)
