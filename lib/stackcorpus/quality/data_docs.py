"""Great Expectations' Data Docs, as files to put into a release."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from great_expectations.core import ExpectationSuite, ExpectationSuiteValidationResult, RunIdentifier
from great_expectations.data_context.types.resource_identifiers import (
    ExpectationSuiteIdentifier,
    ValidationResultIdentifier,
)
from great_expectations.expectations.core.expect_column_values_to_be_in_set import ExpectColumnValuesToBeInSet
from great_expectations.render.components import LegacyDiagnosticRendererType
from great_expectations.render.renderer.renderer import renderer
from great_expectations.validator.validation_statistics import calc_validation_statistics

from stackcorpus.quality.check_results import CheckResult
from stackcorpus.quality.promises import SUITES
from stackcorpus.quality.suites import Outcome, Result, new_context


class ExpectRuleToHold(ExpectColumnValuesToBeInSet):
    """Shown in place of an expectation about nulls, for which Data Docs can only print a share of nulls."""

    description = "A rule holds."

    @classmethod
    @renderer(renderer_type=LegacyDiagnosticRendererType.OBSERVED_VALUE)
    def _diagnostic_observed_value_renderer(cls, result: Any = None, **_: Any) -> str:  # type: ignore[override]
        return str(result.result["observed_value"])


def data_docs(outcome: Outcome, checks: Mapping[str, CheckResult]) -> dict[str, bytes]:
    """By path, with `data-docs.html` at the top. The pages' link home leads to the quality page."""
    with tempfile.TemporaryDirectory() as folder:
        site = {
            "class_name": "SiteBuilder",
            "show_how_to_buttons": False,
            "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": folder},
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        }
        context = new_context(data_docs_sites={"quality": site})
        run = RunIdentifier("release")
        for suite in SUITES:
            key = ValidationResultIdentifier(ExpectationSuiteIdentifier(suite), run, "all")
            result = _suite_result(outcome, checks, suite, run)
            context.validation_results_store.set(key, result)
            context.suites.add(ExpectationSuite(suite, [each.expectation for each in result.results]))
        context.build_data_docs()
        # The rest of `static` is megabytes of pictures that no page uses.
        files = [*Path(folder).rglob("*.html"), *Path(folder).rglob("favicon.ico")]
        pages = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    pages["data-docs.html"] = pages.pop("index.html")
    # With the run's time out of the paths, a later report replaces this one.
    dated = f"/{run.to_tuple()[1]}/"
    return {
        name.replace(dated, "/latest/"): page.replace(dated.encode(), b"/latest/")
        for name, page in pages.items()
    }


def _with_counts(result: Result, check: CheckResult) -> Result:
    """The suites ask only for pass or fail, which is quicker, so the counts are filled in here."""
    observed = f"{'Holds' if result.success else 'Fails'}; {check['row_kind']} checked: {check['rows']:,}"
    config: Any = result.expectation_config
    if "null" in config.type:
        rule = ExpectRuleToHold(column=config.kwargs["column"], value_set=[], description=check["statement"])
        config = rule.configuration
    return Result(
        result.success, config, result.result | {"observed_value": observed}, {}, result.exception_info
    )


def _suite_result(
    outcome: Outcome, checks: Mapping[str, CheckResult], suite: str, run: RunIdentifier
) -> ExpectationSuiteValidationResult:
    results = [
        _with_counts(result, checks[name])
        for name, result in outcome.results.items()
        if name.startswith(f"{suite}.")
    ]
    statistics = calc_validation_statistics(results)
    return ExpectationSuiteValidationResult(
        success=statistics.success,
        results=results,
        suite_name=suite,
        statistics=statistics._asdict(),
        meta=outcome.meta | {"run_id": run, "expectation_suite_name": suite},
    )
