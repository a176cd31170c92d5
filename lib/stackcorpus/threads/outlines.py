"""An outline is a record without its posts' own values. Each post is only `row`, its place in the batch."""

from operator import itemgetter
from typing import Any, TypedDict

from stackcorpus.model.arrow_rows import Row
from stackcorpus.threads.versions import Version

_COMMENT_ORDER = itemgetter("creation_date", "comment_id")
_PLACE = itemgetter("row")


class PostOutline(TypedDict):
    row: int
    comments_total: int | None
    comments: list[int]


class AnswerOutline(PostOutline):
    is_accepted: bool


class Outline(PostOutline):
    accepted_answer_id: int | None
    is_answered: bool
    answers_total: int
    answers: list[AnswerOutline]


def outline_of(version: Version) -> Outline:
    accepted, answers, is_answered = None, [], False
    if version.answers:
        accepted = _accepted_id(version)
        ranked = sorted((key != accepted, -(a["score"] or 0), key) for key, a in version.answers.items())
        for is_other, minus_score, answer_id in ranked:
            answers.append(answer := _commented(version.answers[answer_id], version))
            answer["is_accepted"] = not is_other
            is_answered = is_answered or not is_other or minus_score < 0
    outline: Outline = _commented(version.question, version)
    outline["accepted_answer_id"] = accepted
    outline["is_answered"] = is_answered
    outline["answers_total"] = _total(version.question["answers_total"], version.removed_answers, answers)
    outline["answers"] = answers
    return outline


def missing_from(outline: Outline) -> str | None:
    """Why a thread is not whole."""
    if len(outline["answers"]) < outline["answers_total"]:
        return "missing-answers"
    for post in (outline, *outline["answers"]):
        if post["comments_total"] is None:
            return "uncounted-comments"
        if len(post["comments"]) < post["comments_total"]:
            return "missing-comments"
    return None


def _accepted_id(version: Version) -> int | None:
    named = version.question["accepted_answer_id"]
    if named in version.answers:
        return int(named)
    return next((answer_id for answer_id, answer in version.answers.items() if answer["is_accepted"]), None)


def _total(stated: int | None, removed: int, included: list[Any]) -> int:
    """A stated count can lag behind the posts themselves, and then it is they that are right."""
    return max((stated or 0) - removed, len(included))


def _commented(post: Row, version: Version) -> Any:
    listed = version.comments.get(post["post_id"])
    comments = [*map(_PLACE, sorted(listed.values(), key=_COMMENT_ORDER))] if listed else []
    total = _total(post["comments_total"], version.removed_comments.get(post["post_id"], 0), comments)
    # A dump has every comment. A reply of the API has them only if it was asked to.
    is_unknown = post["comments_total"] is None and post["source"] == "api"
    return {"row": post["row"], "comments_total": None if is_unknown else total, "comments": comments}
