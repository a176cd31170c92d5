"""Tests each rule for deriving a licence against the posts whose source states one."""

from functools import reduce
from operator import itemgetter, or_
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.model.arrow_rows import Row
from stackcorpus.network.licenses import LICENSES
from stackcorpus.network.urls import post_url
from stackcorpus.progress import counted
from stackcorpus.spark.licenses import license_in_force

MAX_LISTED = 100
_RULES = {"creation_date": "creation date", "last_edit": "last edit", "history": "history"}
_GROUPS = {
    "posts": "Questions and answers",
    "edited_in_another_era": "Of those, edited in another licence era than they were created",
    "comments": "Comments",
}
_DATES = ("creation_date", "last_edit_date", "last_content_edit_date")
_ALL_LINKS = "concat(array(link), answers.link, concat(comments, flatten(answers.comments)).link)"
_ORDER = ("best_rule_agrees", "site", "kind", "id", "stated", "by_last_edit")


def audit_licenses(posts: DataFrame) -> dict[str, Any]:
    """A rule is tested on the posts that it can be applied to: `history` needs a dump's PostHistory."""
    derived = {
        "creation_date": license_in_force(F.col("creation_date")),
        "last_edit": license_in_force(F.coalesce("last_edit_date", "creation_date")),
        "history": license_in_force(F.col("last_content_edit_date")),
    }
    stated = posts.where(F.col("problem").isNull() & F.col("stated_license").isin(*LICENSES)).select(
        *("site", "question_id", "kind", *_DATES),
        F.coalesce("comment_id", "post_id").alias("id"),
        F.col("stated_license").alias("stated"),
        *(column.alias(f"by_{rule}") for rule, column in derived.items()),
    )
    tallies = stated.groupBy(
        (F.col("kind") == "comment").alias("is_comment"), "stated", *(f"by_{rule}" for rule in _RULES)
    ).count()
    wrong = [F.col(f"by_{rule}") != F.col("stated") for rule in _RULES]
    # The misses of the rule that a build would use for the post come first.
    rank = (F.coalesce("by_history", "by_last_edit") == F.col("stated")).alias("best_rule_agrees")
    examples = stated.where(reduce(or_, wrong)).select("*", rank).orderBy(*_ORDER).limit(MAX_LISTED)
    # One query fetches both. The rows of `tallies` are those with a count.
    rows = [row.asDict() for row in tallies.unionByName(examples, allowMissingColumns=True).collect()]
    counts = [row for row in rows if row["count"]]
    listed = sorted((row for row in rows if not row["count"]), key=itemgetter(*_ORDER))
    return {
        "groups": {group: _scores([row for row in counts if _is_in(group, row)]) for group in _GROUPS},
        "disagreeing_posts": sum(row["count"] for row in counts if _wrong_rules(row)),
        "disagreements": [_disagreement(row) for row in listed],
    }


def _is_in(group: str, row: Row) -> bool:
    if row["is_comment"]:
        return group == "comments"
    changed_era = row["by_creation_date"] != row["by_last_edit"]
    return group == "posts" or (group == "edited_in_another_era" and changed_era)


def _scores(counts: list[Row]) -> dict[str, dict[str, int]]:
    return {
        rule: {
            "tested": sum(row["count"] for row in counts if row[f"by_{rule}"]),
            "agree": sum(row["count"] for row in counts if row[f"by_{rule}"] == row["stated"]),
        }
        for rule in _RULES
    }


def _wrong_rules(row: Row) -> dict[str, str]:
    return {rule: row[f"by_{rule}"] for rule in _RULES if row[f"by_{rule}"] not in (None, row["stated"])}


def _disagreement(row: Row) -> dict[str, Any]:
    link = post_url(row["site"], row["kind"], row["id"])
    facts = {name: row[name] for name in ("question_id", "stated", *_DATES)}
    return {"link": link, **facts, "wrong_rules": _wrong_rules(row)}


def listing_only(audit: dict[str, Any], threads: DataFrame) -> dict[str, Any]:
    """The audit, with links to no posts but those in `threads`. Any other may have been forgotten."""
    listed = audit["disagreements"]
    if not listed:
        return audit
    near = threads.where(F.col("question_id").isin([post["question_id"] for post in listed]))
    links = near.selectExpr(f"explode({_ALL_LINKS}) AS link")
    kept = {row.link for row in links.where(F.col("link").isin([post["link"] for post in listed])).collect()}
    return audit | {"disagreements": [post for post in listed if post["link"] in kept]}


def audit_lines(audit: dict[str, Any]) -> list[str]:
    lines = []
    for group, title in _GROUPS.items():
        if tested := {rule: score for rule, score in audit["groups"][group].items() if score["tested"]}:
            lines += [
                f"{title}:",
                *(f"  {_RULES[rule]:14}{_share(**tested[rule])}" for rule in _RULES if rule in tested),
            ]
    if not lines:
        return ["No post states its licence, so there is nothing to test the rules against."]
    listed, total = audit["disagreements"], audit["disagreeing_posts"]
    shown = f" {len(listed)} of them, with misses of the best rule first:" if len(listed) < total else ""
    lines.append(f"Some rule disagrees with the stated licence of {counted(total, 'post')}.{shown}")
    for post in listed:
        rules = ", ".join(
            f"{_RULES[rule]} gives {name}" for rule, name in sorted(post["wrong_rules"].items())
        )
        lines.append(f"  {post['link']} states {post['stated']}; {rules}")
    return ["Agreement of each rule with the licences that the sources state", *lines]


def _share(agree: int, tested: int) -> str:
    # Rounded down, so that only a rule without a miss shows 100%.
    return f"{agree * 10_000 // tested / 100:6.2f}%  ({agree:,} of {tested:,})"
