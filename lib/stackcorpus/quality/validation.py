"""Decides whether a lake's threads may ship, and writes down why."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.progress import counted
from stackcorpus.quality.breaches import EXAMPLES, THREAD_LINK
from stackcorpus.quality.check_results import expectation_results, site_results
from stackcorpus.quality.choosing import FILTERED, OWN_STEP, Prepare, chosen, record_columns
from stackcorpus.quality.data_docs import data_docs
from stackcorpus.quality.gate import Failure, setting_for, site_failures
from stackcorpus.quality.html_page import html_page
from stackcorpus.quality.losses import COLUMNS, loss_list
from stackcorpus.quality.overview import overview_of_release, overview_of_survey
from stackcorpus.quality.promises import PROMISES, WAIVABLE
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.quality.suites import NOT_EMPTY, Outcome, Rate, own_expectations, run_suites
from stackcorpus.quality.survey import KINDS, Survey, ships, take_survey
from stackcorpus.release.manifest import Manifest, as_json
from stackcorpus.release.summary import PARTIAL_REASONS, by_reason
from stackcorpus.storage import Place

REPORT = "report.json"
FEWEST_ALTERED = 5
_MOST_FAILURES_SHOWN = 10
# Each rate's counts in `fidelity`, and its statement.
_RATES = {
    "threads.code_and_math": ("check_failed", "checked", "Bodies keep their code and math in Markdown."),
    "threads.round_trip": ("sample_failed", "sampled", "Sampled bodies render back to what was posted."),
}


@dataclass
class Validation:
    threads: DataFrame  # The rows of `threads` that were looked at, whether or not they ship.
    settings: ValidateSettings
    survey: Survey
    outcome: Outcome
    failures: list[Failure]
    waived: list[Failure]
    license_audit: dict[str, Any] = field(default_factory=dict)  # It needs the lake's posts.
    sites_released_before: int = 0

    @property
    def shipping(self) -> DataFrame:
        return self.threads.where(ships(self.settings.include_partial))

    def figures(self) -> dict[str, Any]:
        """What the manifest says of quality."""
        counts, waived = self.survey.total.fidelity, [failure.check for failure in self.waived]
        failed = {failure.check for failure in self.failures}
        return {
            "passed": not self.failures,
            "expectations": len(self.outcome.results),
            "waived": waived,
            "fidelity": {name: counts[name] for *names, _ in _RATES.values() for name in reversed(names)},
            "results": expectation_results(self.outcome, self.survey, waived),
            "site_results": site_results(self.survey, failed, self.sites_released_before),
        }

    def files(self, manifest: Manifest | None = None) -> dict[str, Iterable[bytes]]:
        """The quality folder: its page, Data Docs, the report, and the lists of losses."""
        if manifest:
            overview = overview_of_release(manifest)
        else:
            overview = overview_of_survey(self.survey, self.shipping, self.settings.include_partial)
        report: dict[str, Any] = {
            **self.figures(),
            **overview,
            "checks": {name: result.success for name, result in self.outcome.results.items()},
            "failures": [vars(failure) for failure in (*self.failures, *self.waived)],
            "ledger_by_site": {
                site or "unknown": tally.ledger()
                for site, tally in sorted(self.survey.sites.items(), key=lambda item: item[0] or "")
            },
        }
        shown = {"manifest": manifest, "overview": overview, "quality": report}
        pages = data_docs(self.outcome, report["results"])
        pages["index.html"] = html_page(
            __package__, "quality.html", shown | {"failures": self.failures, "waived": self.waived}
        )
        files: dict[str, Iterable[bytes]] = {name: [page] for name, page in pages.items()}
        files[REPORT] = [as_json(report | {"license_audit": self.license_audit})]
        for fate in ("held_back", "quarantined"):
            files[f"{fate}.csv"] = (
                loss_list(self.threads, fate, self.settings.include_partial)
                if self.survey.total.reasons(fate, *KINDS)
                else [",".join(COLUMNS).encode() + b"\n"]
            )
        return files

    def leave_report(self) -> Place:
        """Write the quality folder by itself, outside any release. Returns the page to open."""
        folder, files = Place(self.settings.quality_location), self.files()
        present = folder.files()
        if REPORT not in present and (taken := present.keys() & files.keys()):
            raise UsageError(f"--quality-out: {folder / min(taken)} is in the way. Give a new folder.")
        for name in sorted(files, key=lambda name: name != REPORT):
            with (folder / name).create() as file:
                file.writelines(files[name])
        return folder / "index.html"

    def refusal(self, page: Place) -> StackcorpusError:
        lines = [f"  {failure}" for failure in self.failures[:_MOST_FAILURES_SHOWN]]
        if len(self.failures) > len(lines):
            lines.append(f"  ... and {len(self.failures) - len(lines):,} more, in {REPORT}.")
        checks = {failure.check for failure in self.failures}
        if checks & PROMISES.keys():
            lines.append("`forget URL` takes a post out of the release.")
        if waivable := sorted(checks & WAIVABLE):
            lines.append(
                f"--waive {' '.join(waivable)} ships such posts as they are, and the release says so."
            )
        heading = f"{counted(len(self.failures), 'check')} failed, so the threads cannot ship."
        return StackcorpusError("\n".join([heading, *lines, f"Quality page: {page}"]))


def validate(
    threads: DataFrame,
    settings: ValidateSettings,
    math_sites: Sequence[str] = (),
    prepare: Prepare | None = None,
    passed_sites: Collection[str] = (),
) -> Validation:
    """`threads` has the columns of the `threads` table, and was converted with these `math_sites`."""
    own = own_expectations(settings.expectations)
    threads = chosen(threads, settings)
    threads = prepare(threads) if prepare else threads
    survey = take_survey(threads, settings.include_partial)
    shipping = threads.where(ships(settings.include_partial)).select(*record_columns(threads))
    outcome = run_suites(
        shipping, settings.include_partial, math_sites, _rates(survey, settings), own, passed_sites
    )
    for failure in outcome.failures:
        if failure.check == NOT_EMPTY:
            _explain_emptiness(failure, survey)
        elif failure.check in _RATES:
            _explain_rate(failure, survey, threads)
    found = [*site_failures(survey, settings), *outcome.failures]
    failures = [failure for failure in found if failure.check not in settings.waive]
    return Validation(threads, settings, survey, outcome, failures, [f for f in found if f not in failures])


def _rates(survey: Survey, settings: ValidateSettings) -> dict[str, Rate]:
    counts, rates = survey.total.fidelity, {}
    for name, (failed, tried, statement) in _RATES.items():
        total = max(counts[tried], 1)
        # In a small lake, one odd post is no sign of a broken converter.
        limit = max(settings.max_altered, (FEWEST_ALTERED - 1) / total)
        rates[name] = Rate(statement, counts[failed] / total, limit)
    return rates


def _explain_rate(failure: Failure, survey: Survey, threads: DataFrame) -> None:
    failed, tried, _ = _RATES[failure.check]
    counts = survey.total.fidelity
    share = counts[failed] / max(counts[tried], 1)
    failure.remedy = (
        f"{counts[failed]:,} of {counts[tried]:,} fail; --max-altered {setting_for(share)} accepts that."
    )
    altered = threads.where(f"fidelity.{failed} > 0").selectExpr(f"{THREAD_LINK} AS link")
    failure.links = [row.link for row in altered.orderBy("link").limit(EXAMPLES).collect()]


def _explain_emptiness(failure: Failure, survey: Survey) -> None:
    held = survey.total.reasons("held_back", "questions")
    quarantined = survey.total.reasons("quarantined", *KINDS)
    failure.message = "No thread would ship."
    remedies = [f"Held back: {by_reason(held)}."] if held else []
    remedies += [f"Quarantined: {by_reason(quarantined)}."] if quarantined else []
    if held.keys() & {FILTERED, OWN_STEP}:
        remedies.append("Loosen the filters, or your step.")
    if held.keys() & PARTIAL_REASONS:
        remedies.append("`fetch` completes partial threads; --include-partial ships them as they are.")
    failure.remedy = " ".join(remedies) or "Run `fetch` or `import`, then `build`."
