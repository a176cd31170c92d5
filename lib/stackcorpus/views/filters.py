"""Which sites, threads and posts go into the views. Each check names its reason, or gives None."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from stackcorpus.model.record import Comment, Commented, Contribution, Thread
from stackcorpus.network.sites import is_meta
from stackcorpus.views.settings import Presence, Recipe

ANSWER_BOT = -2

Reply = TypeVar("Reply", bound=Contribution)


def site_reason(site: str, recipe: Recipe) -> str | None:
    if site in recipe.exclude_site or (recipe.site and site not in recipe.site):
        return "site"
    return None if _fits(recipe.meta, is_meta(site)) else "meta"


def thread_reason(thread: Thread, recipe: Recipe) -> str | None:
    tags = set(thread["tags"])
    if not tags.isdisjoint(recipe.exclude_tag) or (recipe.tag and tags.isdisjoint(recipe.tag)):
        return "tag"
    if not _fits(recipe.closed, bool(thread["is_closed"])):
        return "closed"
    if recipe.min_score is not None and not scores_at_least(thread, recipe.min_score):
        return "score"
    return post_reason(thread, recipe)


def post_reason(post: Contribution, recipe: Recipe) -> str | None:
    if post["owner"]["user_id"] == ANSWER_BOT:
        return "bot"
    day = post["creation_date"][:10]
    if (recipe.since and day < str(recipe.since)) or (recipe.until and day > str(recipe.until)):
        return "date"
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


def _fits(wanted: Presence, present: bool) -> bool:
    return wanted == "include" or present == (wanted == "only")
