"""Applies the filters to the rows of `threads`. A thread that they leave out stays, to be counted."""

from collections.abc import Callable, Collection
from typing import Any, cast

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from stackcorpus.release.filters import Filters, Question, filter_reason, site_reason
from stackcorpus.tables import RECORD_SCHEMA

FILTERED = "filtered"
OWN_STEP = "own-step"  # The reason for what a user's step drops.
ADDED = "added"  # The struct of the columns that it adds, whose names may be those of ours.
Prepare = Callable[[DataFrame], DataFrame]  # Changes rows of `threads` after they are chosen.
_OF_SITES = {"site", "exclude_site", "meta"}
_ALL_FILTERED = f"""transform(losses, loss -> named_struct(
    'kind', loss.kind, 'fate', 'held_back', 'reason', '{FILTERED}', 'count', loss.count, 'detail', loss.detail
))"""


def chosen(threads: DataFrame, filters: Filters) -> DataFrame:
    """`site` says which sites are looked at in the first place, so the others are not even counted."""
    if filters.site:
        threads = threads.where(F.col("site").isin(*filters.site))
    given = {
        name for name, field in Filters.model_fields.items() if getattr(filters, name) != field.default
    } - {"site"}
    if given & _OF_SITES:
        sites = [row.site for row in threads.select("site").distinct().dropna().collect()]
        is_unwanted = F.col("site").isin([site for site in sites if site_reason(site, filters)])
        # What could not be read on such a site is no loss either.
        losses = F.when(is_unwanted, F.expr(_ALL_FILTERED)).otherwise(F.col("losses"))
        threads = held_back(threads.withColumn("losses", losses), is_unwanted, FILTERED)
    if given - _OF_SITES:
        threads = held_back(threads, (F.col("status") != "none") & _fails(filters), FILTERED)
    return threads


def held_back(threads: DataFrame, condition: Column, reason: str) -> DataFrame:
    """Keep the threads that fit the condition from shipping, and from weighing on the fidelity checks."""
    no_bodies = F.struct(*(F.lit(0).alias(name) for name in threads.select("fidelity.*").columns))
    instead = {"status": F.lit("none"), "reason": F.lit(reason), "fidelity": no_bodies}
    return threads.withColumns(
        {name: F.when(condition, value).otherwise(F.col(name)) for name, value in instead.items()}
    )


def outside(threads: DataFrame, sites: Collection[str]) -> DataFrame:
    """The threads of all other sites. Delta then skips the files that hold no others."""
    return threads.where(~F.col("site").isin(*sites) | F.col("site").isNull()) if sites else threads


def record_columns(threads: DataFrame) -> list[str]:
    """The columns that ship."""
    return [*RECORD_SCHEMA.names, *([f"{ADDED}.*"] if ADDED in threads.columns else [])]


def _fails(filters: Filters) -> Column:
    """Only these few columns go to Python. A map over whole rows would send every body there and back."""
    names = list(Question.__annotations__)
    filters = Filters.model_construct(**{name: getattr(filters, name) for name in Filters.model_fields})

    def fails(*values: Any) -> bool:
        question = cast(Question, dict(zip(names, values, strict=True)))
        # Without these fields a row has no record, or a broken one that the checks must see.
        is_readable = question["tags"] is not None and question["creation_date"] is not None
        return is_readable and filter_reason(question, filters) is not None

    return F.udf(fails, "boolean", useArrow=False)(*names)
