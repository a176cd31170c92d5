"""Runs the Great Expectations suites on Spark. Importing this module takes seconds."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import great_expectations as gx
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.errors import UsageError
from stackcorpus.progress import counted
from stackcorpus.quality.breaches import breaches, column_of, examples
from stackcorpus.quality.gate import Failure
from stackcorpus.quality.promises import PROMISES, SUITES
from stackcorpus.quality.settings import read_expectations
from stackcorpus.tables import RECORD_SCHEMA

NOT_EMPTY = "threads.not_empty"
Result = ExpectationValidationResult
_SHOWN_IN_DATA_DOCS = ("element_count", "unexpected_count", "unexpected_percent", "observed_value")


@dataclass(frozen=True)
class Rate:
    """A share, measured over the whole lake, that has a limit."""

    statement: str
    value: float
    limit: float


@dataclass
class Outcome:
    results: dict[str, Result] = field(default_factory=dict)  # By `suite.check`.
    failures: list[Failure] = field(default_factory=list)
    meta: dict[str, Any] = field(default_factory=dict)


def new_context(**options: Any) -> Any:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
        **options,
    )
    return gx.get_context(project_config=config, mode="ephemeral")


def _expect(type: str, description: str | None = None, **arguments: Any) -> Expectation:
    return ExpectationConfiguration(type, arguments, description=description).to_domain_obj()


def own_expectations(path: Path | None) -> dict[str, Expectation]:
    own = {}
    for suite, entries in (read_expectations(path) if path else {}).items():
        for number, entry in enumerate(entries, 1):
            try:
                own[f"{suite}.own_{number}"] = _expect(**entry)
            except Exception as error:
                cause = " ".join(str(error).split())
                raise UsageError(f"--expectations: number {number} of [[{suite}]]: {cause}") from error
    return own


def run_suites(
    threads: DataFrame,
    include_partial: bool,
    math_sites: Sequence[str],
    rates: Mapping[str, Rate],
    own: Mapping[str, Expectation],
    passed_sites: Collection[str] = (),
) -> Outcome:
    """`threads` has the columns that ship. The three suites share one validation, and so one pass."""
    found = breaches(threads.select(*RECORD_SCHEMA.names), include_partial, math_sites, passed_sites)
    expectations = {
        NOT_EMPTY: _expect("expect_table_row_count_to_be_between", "The release is not empty.", min_value=1)
    }
    for name, promise in PROMISES.items():
        expectations[name] = _expect(
            "expect_column_values_to_be_null", promise.statement, column=column_of(name)
        )
    for name, rate in rates.items():
        expectations[name] = _expect(
            "expect_column_values_to_be_between", rate.statement, column=column_of(name), max_value=rate.limit
        )
    measured = found.select("*", *(F.lit(rate.value).alias(column_of(name)) for name, rate in rates.items()))

    source = new_context().data_sources.add_spark("release", persist=False)
    asset = source.add_dataframe_asset("records").add_batch_definition_whole_dataframe("all")
    outcome = Outcome()
    _validate(asset, measured, expectations, "BOOLEAN_ONLY", outcome)
    _name_threads(found, outcome.results)
    for suite in SUITES:
        _validate_own(asset, threads, suite, own, outcome)
    outcome.failures = [
        _failure(name, result) for name, result in outcome.results.items() if not result.success
    ]
    return outcome


def _validate(
    asset: Any, frame: DataFrame, expectations: Mapping[str, Expectation], detail: Any, outcome: Outcome
) -> None:
    named = [expectation.copy(update={"meta": {"check": name}}) for name, expectation in expectations.items()]
    suite = gx.ExpectationSuite("checks", named)
    with warnings.catch_warnings(action="ignore"):
        validated: ExpectationSuiteValidationResult = asset.get_batch({"dataframe": frame}).validate(
            suite, result_format=detail
        )
    by_name = {result.expectation_config.meta["check"]: result for result in validated.results}  # type: ignore[union-attr]
    for name in expectations:
        result = outcome.results[name] = by_name[name]
        result.success = bool(result.success) and not _exception(result)
    outcome.meta = outcome.meta or dict(validated.meta)


def _validate_own(
    asset: Any, threads: DataFrame, suite: str, own: Mapping[str, Expectation], outcome: Outcome
) -> None:
    wanted = {name: expectation for name, expectation in own.items() if name.startswith(f"{suite}.")}
    if not wanted:
        return
    nested = {"answers": "answers", "comments": "concat(comments, flatten(answers.comments))"}
    posts = (
        threads.selectExpr("site", "question_id", f"inline({nested[suite]})") if suite in nested else threads
    )
    _validate(asset, posts, wanted, "BOOLEAN_ONLY", outcome)
    results = outcome.results
    if failed := {n: e for n, e in wanted.items() if not results[n].success and not _exception(results[n])}:
        detailed = Outcome()
        detail = {"result_format": "SUMMARY", "unexpected_index_column_names": ["link"]}
        _validate(asset, posts, failed, detail, detailed)
        for name, result in detailed.results.items():
            rows = result.result.get("partial_unexpected_index_list") or []
            figures = {key: result.result[key] for key in _SHOWN_IN_DATA_DOCS if key in result.result}
            results[name].result = figures | {"partial_unexpected_list": [row["link"] for row in rows]}


def _name_threads(found: DataFrame, results: Mapping[str, Result]) -> None:
    """Costs a second pass, so it is only done after a failure."""
    if broken := [name for name in PROMISES if not results[name].success and not _exception(results[name])]:
        total = found.count()
        for name, (count, links) in examples(found, broken).items():
            results[name].result = {
                "element_count": total,
                "unexpected_count": count,
                "unexpected_percent": 100 * count / total,
                "partial_unexpected_list": links,
            }


def _exception(result: Result) -> str | None:
    """Great Expectations reports one for the expectation, or one for each of its metrics."""
    info = result.exception_info or {}
    for report in [info] if "raised_exception" in info else info.values():
        if report["raised_exception"]:
            return str(report["exception_message"]).strip().partition("\n")[0][:300] or "no message"
    return None


def statement_of(result: Result) -> str:
    config: Any = result.expectation_config
    return config.description or f"{config.type} on {config.kwargs.get('column', 'the table')}."


def _failure(name: str, result: Result) -> Failure:
    statement = statement_of(result)
    if cause := _exception(result):
        return Failure(name, f'"{statement}" could not be checked: {cause}')
    count = result.result.get("unexpected_count")
    where = f" in {counted(count, 'thread' if name in PROMISES else 'row')}" if count else ""
    return Failure(
        name, f'"{statement}" does not hold{where}.', links=result.result.get("partial_unexpected_list", [])
    )
