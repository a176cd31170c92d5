"""Which threads and posts go into the views. Each check names its reason, or gives None."""

from collections.abc import Callable

from stackcorpus.model.record import Contribution, Thread
from stackcorpus.release.filters import date_reason, filter_reason
from stackcorpus.views.forgery import has_control_token, has_forged_tag
from stackcorpus.views.litter import is_canned
from stackcorpus.views.settings import Recipe

ANSWER_BOT = -2

Check = Callable[[str, Contribution, Recipe], str | None]  # It gets "answers" or "comments", and the post.


def thread_reason(thread: Thread, recipe: Recipe) -> str | None:
    return filter_reason(thread, recipe) or _post_reason(thread, recipe)


def reply_reason(kind: str, post: Contribution, recipe: Recipe) -> str | None:
    """Why an answer or a comment is in no view."""
    if reason := _post_reason(post, recipe):
        return reason
    if kind == "comments" and "canned-comment" in recipe.rules and is_canned(post):
        return "canned-comment"
    return None if post["body_markdown"].strip() else "empty"


def document_reason(kind: str, post: Contribution, recipe: Recipe) -> str | None:
    """Why a post that other views may use is in no pre-training document."""
    if kind == "answers" and "negative-score" in recipe.rules and (post["score"] or 0) < 0:
        return "negative-score"
    return "forged-tag" if "forged-tag" in recipe.rules and has_forged_tag(_text(post)) else None


def _post_reason(post: Contribution, recipe: Recipe) -> str | None:
    if post["owner"]["user_id"] == ANSWER_BOT:
        return "bot"
    if reason := date_reason(post["creation_date"], recipe):
        return reason
    if recipe.license and post["content_license"] not in recipe.license:
        return "license"
    return "control-token" if "control-token" in recipe.rules and has_control_token(_text(post)) else None


def _text(post: Contribution) -> str:
    return f"{post.get('title', '')}\n{post['body_markdown']}"


def drop_posts(thread: Thread, recipe: Recipe, check: Check) -> list[tuple[str, str]]:
    """Take answers and comments out of the thread, and give the kind and the reason of each."""
    dropped = []

    def is_kept(kind: str, post: Contribution) -> bool:
        if reason := check(kind, post, recipe):
            dropped.append((kind, reason))
        return not reason

    thread["answers"] = [answer for answer in thread["answers"] if is_kept("answers", answer)]
    for post in (thread, *thread["answers"]):
        if post["comments"]:
            post["comments"] = [comment for comment in post["comments"] if is_kept("comments", comment)]
    return dropped
