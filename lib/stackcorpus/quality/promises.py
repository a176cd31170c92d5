"""What every release promises, each as a SQL condition that must be true (never null) of `post`.

`post` is the thread, an answer or a comment. The thread's own columns are in scope as well.
"""

from collections.abc import Iterator
from typing import NamedTuple

from stackcorpus.model.record import DELETED_USER, TIME_PATTERN, Answer, Comment, Thread
from stackcorpus.model.shapes import Field, fields_of
from stackcorpus.network.licenses import ERAS, LICENSES
from stackcorpus.network.urls import POST_PATHS, USER_PATH

SUITES = {"threads": Thread, "answers": Answer, "comments": Comment}
IDS = {"threads": "question_id", "answers": "answer_id", "comments": "comment_id"}
_KINDS = {"threads": "question", "answers": "answer", "comments": "comment"}
_WITH_A_CHECK_OF_THEIR_OWN = ("link", "content_license", "license_source", "attribution", "creation_date")
_WHOLE = "answers_included = answers_total"


class Promise(NamedTuple):
    statement: str
    condition: str | None  # None if it needs other rows, or Python: `breaches` then tests it.


def link_of(suite: str, post_id: str) -> str:
    """SQL for the address of the post whose id this SQL gives."""
    return f"concat('https://', site, '/{POST_PATHS[_KINDS[suite]]}/', {post_id})"


def _one_of(column: str, choices: tuple[str, ...]) -> str:
    return f"{column} IN ({', '.join(map(repr, choices))})"


def _license_at(time: str) -> str:
    return "CASE " + " ".join(f"WHEN {time} >= '{start}' THEN '{name}'" for name, start in ERAS) + " END"


def _is_time(field: Field) -> str:
    fits = (
        f"post.{field.name} RLIKE '{TIME_PATTERN}' AND try_cast(post.{field.name} AS timestamp) IS NOT NULL"
    )
    return f"(post.{field.name} IS NULL OR {fits})" if field.nullable else fits


def _has_value(field: Field) -> Iterator[str]:
    column = f"post.{field.name}"
    if not field.nullable:
        yield f"{column} IS NOT NULL"
    if field.choices:
        yield f"({column} IS NULL OR {_one_of(column, field.choices)})"
    if field.is_list and not field.fields:
        yield f"NOT exists({column}, item -> item IS NULL)"


def _of_every_post(suite: str) -> dict[str, Promise]:
    fields = fields_of(SUITES[suite])
    sources = next(field.choices for field in fields if field.name == "license_source")
    is_wiki = "false" if suite == "comments" else "post.is_community_wiki IS TRUE"
    is_named_wiki = f"({is_wiki} AND post.owner.display_name = post.attribution.name) IS TRUE"
    return {
        "required_fields": Promise(
            "Each field that the schema requires has a value, and one that the schema allows.",
            " AND ".join(
                part for f in fields if f.name not in _WITH_A_CHECK_OF_THEIR_OWN for part in _has_value(f)
            ),
        ),
        "unique_id": Promise("No id occurs twice on a site.", None),
        "link": Promise(
            "The link is the address of this post on its site.",
            f"post.link = {link_of(suite, f'post.{IDS[suite]}')}",
        ),
        "license": Promise(
            "It has a CC BY-SA licence, and says how that is known.",
            f"{_one_of('post.content_license', LICENSES)} AND {_one_of('post.license_source', sources)}",
        ),
        "derived_license": Promise(
            "A licence that the source did not state fits the post's dates.", _derived_license(suite)
        ),
        "attribution": Promise(
            "An account is credited by its name and its profile; without an account there is no profile.",
            "post.attribution IS NOT NULL"
            f" AND post.attribution.url <=> concat('https://', site, '/{USER_PATH}/', post.owner.user_id)"
            " AND (post.owner.user_id IS NULL OR post.attribution.name <=> post.owner.display_name)",
        ),
        "deleted_user": Promise(
            f"An owner without an id has no reputation and, outside community wikis, is `{DELETED_USER}`.",
            "post.owner.user_id IS NOT NULL OR (post.owner.reputation IS NULL"
            f" AND (post.owner.display_name = '{DELETED_USER}' OR {is_named_wiki}))",
        ),
        "utc_times": Promise(
            "It has a creation time, and every time is in UTC, like `2012-06-27T13:51:36Z`.",
            " AND ".join(_is_time(field) for field in fields if field.is_time),
        ),
        "no_link_artifact": Promise("Outside code and math, no link's target is itself a link.", None),
    }


def _derived_license(suite: str) -> str:
    created = "post.creation_date"
    revised = created if suite == "comments" else f"coalesce(post.last_edit_date, {created})"
    # A revision may be newer than `last_edit_date`, which the site does not always move.
    newest = _license_at("coalesce(snapshot_date, '9999')")
    return (
        f"CASE WHEN post.content_license IS NULL OR {created} IS NULL THEN true"
        f" WHEN post.license_source = 'dates' THEN post.content_license = {_license_at(revised)}"
        " WHEN post.license_source = 'history'"
        f" THEN post.content_license BETWEEN {_license_at(created)} AND {newest} ELSE true END"
    )


_OF_QUESTIONS_AND_ANSWERS = {
    "edit_order": Promise(
        "It was not edited before it was created.", "(post.last_edit_date < post.creation_date) IS NOT TRUE"
    ),
    "comments_counted": Promise(
        "`comments_included` is the number of comments, and no more than `comments_total`.",
        "size(post.comments) = post.comments_included"
        " AND (post.comments_included > post.comments_total) IS NOT TRUE",
    ),
    "comments_complete": Promise(
        "All its comments are there, unless the release includes partial threads.",
        "include_partial OR post.comments_included >= post.comments_total",
    ),
}
_OF_THREADS = {
    "answers_counted": Promise(
        "`answers_included` is the number of answers, and no more than `answer_count` or `answers_total`.",
        "size(answers) = answers_included AND answers_included <= answers_total"
        " AND answers_total = answer_count",
    ),
    "answers_complete": Promise(
        "All its answers are there, unless the release includes partial threads.",
        "include_partial OR answers_included >= answers_total",
    ),
    "accepted_answer": Promise(
        "`accepted_answer_id` names the one answer that has `is_accepted`.",
        "forall(answers, answer -> answer.is_accepted = (answer.answer_id <=> accepted_answer_id))"
        f" AND (accepted_answer_id IS NULL OR NOT {_WHOLE} OR array_contains(answers.is_accepted, true))",
    ),
    "is_answered": Promise(
        "`is_answered` means that an answer is accepted or scores above zero.",
        "IF(accepted_answer_id IS NOT NULL OR array_max(answers.score) > 0,"
        f" is_answered, NOT (is_answered AND {_WHOLE}))",
    ),
}
_OF_SOME = {
    "threads": _OF_QUESTIONS_AND_ANSWERS | _OF_THREADS,
    "answers": _OF_QUESTIONS_AND_ANSWERS,
    "comments": {},
}
PROMISES = {
    f"{suite}.{name}": promise
    for suite in SUITES
    for name, promise in (_of_every_post(suite) | _OF_SOME[suite]).items()
}
# Without these a line would not fit the schema, or could not be credited.
_NEVER_WAIVED = ("required_fields", "link", "license", "attribution", "utc_times")
WAIVABLE = frozenset(name for name in PROMISES if name.partition(".")[2] not in _NEVER_WAIVED)
