"""The figures that the quality page and the review report both open with."""

from collections import Counter
from collections.abc import Mapping
from typing import TypedDict

from pyspark.sql import DataFrame

from stackcorpus.model.account import Fidelity
from stackcorpus.quality.survey import POST_KINDS, Survey
from stackcorpus.release.manifest import LedgerEntry, Manifest

Licenses = dict[str, dict[str, int]]  # How many posts, by kind and then by licence.
LICENSES_OF = {
    "questions": "array(content_license)",
    "answers": "answers.content_license",
    "comments": "concat(comments.content_license, flatten(answers.comments).content_license)",
}


class Overview(TypedDict):
    """What a set of threads ships and loses."""

    include_partial: bool
    partial_threads: int  # Of those that ship.
    ledger: dict[str, LedgerEntry]
    sites: dict[str, dict[str, int]]  # The posts that ship, by site and then by kind.
    licenses: Licenses
    fidelity: dict[str, int]


def overview_of_release(manifest: Manifest) -> Overview:
    counts = manifest["counts"]["threads"]
    return Overview(
        include_partial=manifest["settings"]["include_partial"],
        partial_threads=manifest["partial_threads"],
        ledger=manifest["ledger"],
        sites={
            site: {kind: sum(of_site["licenses"].get(kind, {}).values()) for kind in POST_KINDS}
            for site, of_site in counts["sites"].items()
        },
        licenses=counts["licenses"],
        fidelity=manifest["quality"]["fidelity"],
    )


def overview_of_survey(survey: Survey, shipping: DataFrame, include_partial: bool) -> Overview:
    """For threads that have no manifest. It costs a pass over their licences."""
    return Overview(
        include_partial=include_partial,
        partial_threads=survey.partial_threads,
        ledger=survey.total.ledger(),
        sites={
            site: {kind: tally.shipped[kind] for kind in POST_KINDS}
            for site, tally in sorted(survey.sites.items(), key=lambda item: item[0] or "")
            if site and tally.shipped["questions"]
        },
        licenses=_count_licenses(shipping),
        fidelity={name: survey.total.fidelity[name] for name in Fidelity.__annotations__},
    )


def losses_in(ledger: Mapping[str, LedgerEntry]) -> dict[tuple[str, str], Counter[str]]:
    """For each fate and reason, how many of each kind of input. The losses of most threads come first."""
    losses: dict[tuple[str, str], Counter[str]] = {}
    for kind, entry in ledger.items():
        for fate, reasons in (("held back", entry["held_back"]), ("quarantined", entry["quarantined"])):
            for reason, count in Counter(reasons).most_common():
                losses.setdefault((fate, reason), Counter())[kind] = count
    return losses


def _count_licenses(shipping: DataFrame) -> Licenses:
    by_kind = ", ".join(f"'{kind}', {licenses}" for kind, licenses in LICENSES_OF.items())
    posts = shipping.selectExpr(f"explode(map({by_kind})) AS (kind, licenses)")
    counts = (
        posts.selectExpr("kind", "explode(licenses) AS license").dropna().groupBy("kind", "license").count()
    )
    found: Licenses = {}
    for kind, name, count in sorted(counts.collect()):
        found.setdefault(kind, {})[name] = count
    return found
