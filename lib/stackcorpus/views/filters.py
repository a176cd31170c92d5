"""Which threads and posts go into the views. Each check names its reason, or gives None."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from stackcorpus.model.record import Comment, Commented, Contribution, Thread
from stackcorpus.release.filters import date_reason, filter_reason
from stackcorpus.views.settings import Recipe

ANSWER_BOT = -2

Reply = TypeVar("Reply", bound=Contribution)


def thread_reason(thread: Thread, recipe: Recipe) -> str | None:
    return filter_reason(thread, recipe) or post_reason(thread, recipe)


def post_reason(post: Contribution, recipe: Recipe) -> str | None:
    if post["owner"]["user_id"] == ANSWER_BOT:
        return "bot"
    if reason := date_reason(post["creation_date"], recipe):
        return reason
    return "license" if recipe.license and post["content_license"] not in recipe.license else None


def scores_at_least(post: Contribution, least: int) -> bool:
    return post["score"] is not None and post["score"] >= least


def drop_filtered_posts(thread: Thread, recipe: Recipe) -> Counter[tuple[str, str]]:
    """Take answers and comments out of the thread, and count them by kind and reason."""
    dropped: Counter[tuple[str, str]] = Counter()

    def kept(kind: str, posts: list[Reply]) -> Iterator[Reply]:
        for post in posts:
            if reason := post_reason(post, recipe) or (None if post["body_markdown"].strip() else "empty"):
                dropped[kind, reason] += 1
            else:
                yield post

    def kept_comments(post: Commented) -> list[Comment]:
        return list(kept("comments", post["comments"])) if recipe.comments else []

    thread["answers"] = list(kept("answers", thread["answers"]))
    for post in (thread, *thread["answers"]):
        post["comments"] = kept_comments(post)
    return dropped
