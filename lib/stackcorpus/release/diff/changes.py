"""What differs between two copies of one thread."""

from collections.abc import Iterator
from typing import NamedTuple

from stackcorpus.release.collection import Record

COUNTERS = "counters"
_TOTALS = "totals"
# A field that is not here is its own kind of change.
_FIELDS_BY_KIND = {
    COUNTERS: "view_count view_count_is_exact score is_answered snapshot_date",
    _TOTALS: "answer_count answers_total answers_included comments_total comments_included",
    "edited": "body_markdown last_edit_date",
    "accepted-answer": "accepted_answer_id is_accepted",
    "author": "owner attribution is_community_wiki",
    "licence": "content_license license_source",
    "closure": "is_closed closed_date closed_reason duplicate_of",
    "lock-or-protection": "is_locked locked_date is_protected protected_date",
}
_KINDS = {name: kind for kind, names in _FIELDS_BY_KIND.items() for name in names.split()}
_ABSENT = object()


class Post(NamedTuple):
    kind: str
    parent: str | None  # The link of the post that it stands under.
    fields: Record


def posts_by_link(thread: Record) -> dict[str, Post]:
    """In reading order, so a post comes after its parent."""
    posts = {}
    for post in (thread, *thread["answers"]):
        is_question = post is thread
        posts[post["link"]] = (
            Post("thread", None, post) if is_question else Post("answer", thread["link"], post)
        )
        for comment in post["comments"]:
            posts[comment["link"]] = Post("comment", post["link"], comment)
    return posts


def kinds_of_change(old: dict[str, Post], new: dict[str, Post]) -> set[str]:
    """The order of the answers follows from their scores, so it counts among the counters."""
    kinds: set[str] = set()
    for link in old.keys() & new.keys():
        if old[link] != new[link]:
            kinds.update(_differences(old[link], new[link]))
    if old.keys() != new.keys():
        kinds.discard(_TOTALS)
        kinds.update(f"{new[link].kind}-added" for link in new.keys() - old.keys())
        kinds.update(f"{old[link].kind}-removed" for link in old.keys() - new.keys())
    return kinds or ({COUNTERS} if list(old) != list(new) else set())


def _differences(old: Post, new: Post) -> Iterator[str]:
    if old.parent != new.parent:
        yield "comment-moved"
    for name in old.fields.keys() | new.fields.keys():
        before, after = old.fields.get(name, _ABSENT), new.fields.get(name, _ABSENT)
        if name not in ("answers", "comments") and before != after:
            is_reputation = name == "owner" and before | {"reputation": 0} == after | {"reputation": 0}
            yield COUNTERS if is_reputation else _KINDS.get(name, name)
