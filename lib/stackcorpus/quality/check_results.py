"""Each check with its result and the rows that it covered, as a manifest and the reports list them."""

from collections.abc import Collection
from typing import Literal, TypedDict

from stackcorpus.quality.suites import Outcome, statement_of
from stackcorpus.quality.survey import Survey

_KIND_OF_SUITE = {"threads": "questions", "answers": "answers", "comments": "comments"}
# These two measure a share of bodies, and not the rows of their suite.
_BODIES = {"threads.code_and_math": "checked", "threads.round_trip": "sampled"}
_OF_SITES = {
    "ledger": "Every input is shipped, held back or quarantined, and the counts add up.",
    "quarantine": "Few of a site's pages or rows are quarantined.",
    "empty_field": "No large site lacks views, owners or tags in all its threads.",
    "shrinkage": "No site has lost many threads, answers or comments since the lake's last release.",
}


class CheckResult(TypedDict):
    statement: str
    result: Literal["passed", "failed", "waived"]
    rows: int
    row_kind: str


def expectation_results(outcome: Outcome, survey: Survey, waived: Collection[str]) -> dict[str, CheckResult]:
    results = {}
    for name, result in outcome.results.items():
        suite = name.partition(".")[0]
        rows, row_kind = survey.total.shipped[_KIND_OF_SUITE[suite]], suite
        if name in _BODIES:
            rows, row_kind = survey.total.fidelity[_BODIES[name]], "bodies"
        results[name] = CheckResult(
            statement=statement_of(result),
            result="passed" if result.success else "waived" if name in waived else "failed",
            rows=rows,
            row_kind=row_kind,
        )
    return results


def site_results(
    survey: Survey, failed: Collection[str], sites_released_before: int
) -> dict[str, CheckResult]:
    sites = dict.fromkeys(_OF_SITES, len(survey.sites.keys() - {None})) | {"shrinkage": sites_released_before}
    return {
        name: CheckResult(
            statement=statement,
            result="failed" if name in failed else "passed",
            rows=sites[name],
            row_kind="sites",
        )
        for name, statement in _OF_SITES.items()
    }
