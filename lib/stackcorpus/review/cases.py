"""The kinds of thread in which a fault is most likely to show."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from pyspark.sql import Column
from pyspark.sql import functions as F

from stackcorpus.network.licenses import LICENSES
from stackcorpus.network.mathjax import Delimiters, delimiters_of
from stackcorpus.spark.licenses import license_in_force

COMMENTS_ON_A_PAGE = 5
_LINE_START = r"(?m)^[ >!]*"
_FORMULAS = {
    Delimiters.DOLLAR: r"(?<!\\)\$[^$\n]*[\\^_=][^$\n]*\$|\$\$|\\begin\{",
    Delimiters.ESCAPED_DOLLAR: r"\\\$[^$\n]+\\\$|\$\$",
}


class Case(NamedTuple):
    label: str
    why: str  # Completes "Picked because ...".


MOST_ANSWERS, RENDERS_DIFFERENTLY, RANDOM = "most-answers", "renders-differently", "random"
CASES = {
    MOST_ANSWERS: Case("Most answers", "no thread has more answers"),
    "hidden-comments": Case("Hidden comments", "a post has more comments than the site shows at first"),
    "code": Case("Code", "it has a block of code"),
    "math": Case("Math", "it has LaTeX"),
    "table": Case("Table", "it has a table"),
    "deleted-user": Case("Deleted user", "a post has no account behind it"),
    "closed": Case("Closed", "the question is closed"),
    **{name.lower().replace(" ", "-"): Case(name, f"a post is under {name}") for name in LICENSES},
    "relicensed": Case("Licence changed by an edit", "an edit moved a post to a later licence"),
    "duplicate": Case("Duplicate", "it was closed as a duplicate"),
    "threaded-comments": Case("Threaded comments", "a comment replies to another"),
    "community-wiki": Case("Community wiki", "a post belongs to the community"),
    "image": Case("Image", "it has an image"),
    "spoiler": Case("Spoiler", "it has a spoiler"),
    "unanswered": Case("No answers", "it has no answers"),
    "partial": Case("Partial", "it lacks answers or comments that its source counts"),
    RENDERS_DIFFERENTLY: Case("Renders differently", "a body did not render back to what was posted"),
    RANDOM: Case("Random", "it was drawn at random, as a control"),
}


def of_every_post(field: str) -> Column:
    """One field of a thread's question, answers and comments, as an array."""
    of_replies = F.flatten(F.transform("answers", lambda answer: answer["comments"][field]))
    return F.concat(F.array(field), F.col("answers")[field], F.col("comments")[field], of_replies)


def _any_post(field: str, holds: Callable[[Column], Column]) -> Column:
    return F.exists(of_every_post(field), holds)


def _any_body(pattern: str) -> Column:
    return _any_post("body_markdown", lambda body: body.rlike(pattern))


def _has_math(sites: Collection[str], math_sites: Collection[str]) -> Column:
    found = F.lit(False)
    for delimiters, pattern in _FORMULAS.items():
        using = [site for site in sites if delimiters_of(site, math_sites) is delimiters]
        found |= F.col("site").isin(using) & _any_body(pattern)
    return found


def cases_of_thread(sites: Collection[str], math_sites: Collection[str]) -> Column:
    """The names of the cases that a row of `threads` is. `most-answers` is left to the picker."""
    comments = F.concat("comments", F.flatten("answers.comments"))
    eras = F.transform(of_every_post("creation_date"), lambda created: license_in_force(created))
    is_later = F.zip_with(of_every_post("content_license"), eras, lambda now, then: now > then)
    most_comments = F.greatest("comments_total", F.array_max("answers.comments_total"))
    conditions = {
        "hidden-comments": most_comments > COMMENTS_ON_A_PAGE,
        "code": _any_body(_LINE_START + "```"),
        "math": _has_math(sites, math_sites),
        "table": _any_body(_LINE_START + r"\| ?:?-+:? ?\|"),
        "deleted-user": _any_post("owner", lambda owner: owner["user_id"].isNull()),
        "closed": F.col("is_closed"),
        **{
            name: F.array_contains(of_every_post("content_license"), case.label)
            for name, case in CASES.items()
            if case.label in LICENSES
        },
        "relicensed": F.array_contains(is_later, True),
        "duplicate": F.col("closed_reason") == "duplicate",
        "threaded-comments": F.exists(comments, lambda comment: comment["parent_comment_id"].isNotNull()),
        "community-wiki": F.col("is_community_wiki") | F.array_contains("answers.is_community_wiki", True),
        "image": _any_body(r"!\[[^\]\n]*\]\("),
        "spoiler": _any_body("(?m)^>!"),
        "unanswered": F.col("answers_total") == 0,
        "partial": F.col("status") == "partial",
        RENDERS_DIFFERENTLY: F.col("fidelity.sample_failed") > 0,
    }
    return F.array_compact(F.array(*(F.when(holds, name) for name, holds in conditions.items())))
