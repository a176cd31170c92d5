"""The kinds of thread in which a fault is most likely to show."""

from collections.abc import Collection
from typing import NamedTuple

from pyspark.sql import Column
from pyspark.sql import functions as F

from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.licenses import LICENSES
from stackcorpus.network.mathjax import Delimiters, delimiters_of
from stackcorpus.spark.licenses import license_in_force

COMMENTS_ON_A_PAGE = 5
_OF_EVERY_POST = ("owner", "content_license", "creation_date")
_LINE_START = r"(?m)^[ >!*0-9.)-]*"  # The marks of quotes and lists.
_FENCE = _LINE_START + r"(`{3,})[^`\n]*\n"
_CODE = _FENCE + r"(?s:.*?)^[ >!]*\1$|(?<![`\\])(`+)[^`\n].*?(?<!`)\2(?!`)"
_IN_PROSE = {
    "table": _LINE_START + r"\| ?:?-+:? ?\|",
    "image": r"(?<!\\)!\[[^\]\n]*\]\(",
    "spoiler": "(?m)^ *>!",
}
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
    "deleted-user": Case("Deleted user", "the account of a post's author is gone"),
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


def cases_of_thread(sites: Collection[str], math_sites: Collection[str]) -> Column:
    """The names of the cases that a row of `threads` is. `most-answers` is left to the picker."""
    of_whole = {
        "partial": F.col("status") == "partial",
        RENDERS_DIFFERENTLY: F.col("fidelity.sample_failed") > 0,
    }
    found = F.concat(F.flatten(cases_of_posts(sites, math_sites)["cases"]), _names_of(of_whole))
    return F.array_intersect(F.lit(list(CASES)), found)


def cases_of_posts(sites: Collection[str], math_sites: Collection[str]) -> Column:
    """For the question, each answer and each comment of a row of `threads`: its `link` and its `cases`."""
    comments = F.concat("comments", F.flatten("answers.comments"))
    question = F.struct("link", "body_markdown", *_OF_EVERY_POST, "comments_total", "is_community_wiki")
    posts = F.concat(
        F.array(_facts(question, _of_question() | _of_commented(question))),
        F.transform("answers", lambda answer: _facts(answer, _of_commented(answer))),
        F.transform(comments, lambda c: _facts(c, {"threaded-comments": c["parent_comment_id"].isNotNull()})),
    )

    def with_cases(post: Column) -> Column:
        of_prose = {name: post["prose"].rlike(pattern) for name, pattern in _IN_PROSE.items()}
        of_prose["math"] = _has_math(post["prose"], sites, math_sites)
        return F.struct(
            post["link"].alias("link"), F.concat(post["cases"], _names_of(of_prose)).alias("cases")
        )

    return F.transform(posts, with_cases)


def _of_question() -> dict[str, Column]:
    return {
        "closed": F.col("is_closed"),
        "duplicate": F.col("closed_reason") == "duplicate",
        "unanswered": F.col("answers_total") == 0,
    }


def _of_commented(post: Column) -> dict[str, Column]:
    return {
        "hidden-comments": post["comments_total"] > COMMENTS_ON_A_PAGE,
        "community-wiki": post["is_community_wiki"],
    }


def _facts(post: Column, of_its_kind: dict[str, Column]) -> Column:
    """A post's link, its text outside code, and the cases that do not depend on that text."""
    conditions = of_its_kind | {
        "code": post["body_markdown"].rlike(_FENCE),
        "deleted-user": post["owner"]["user_id"].isNull() & (post["owner"]["display_name"] == DELETED_USER),
        "relicensed": post["content_license"] > license_in_force(post["creation_date"]),
        **{
            name: post["content_license"] == case.label
            for name, case in CASES.items()
            if case.label in LICENSES
        },
    }
    prose = F.regexp_replace(post["body_markdown"], _CODE, "")
    return F.struct(post["link"].alias("link"), prose.alias("prose"), _names_of(conditions).alias("cases"))


def _has_math(prose: Column, sites: Collection[str], math_sites: Collection[str]) -> Column:
    found = F.lit(False)
    for delimiters, pattern in _FORMULAS.items():
        using = [site for site in sites if delimiters_of(site, math_sites) is delimiters]
        found |= F.col("site").isin(using) & prose.rlike(pattern)
    return found


def _names_of(conditions: dict[str, Column]) -> Column:
    return F.array_compact(F.array(*(F.when(holds, name) for name, holds in conditions.items())))
