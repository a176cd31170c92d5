"""Changes the threads that would ship, before they are checked: first `--redact`, then the user's step.

The result is stored, because the checks and the writer read it several times. A step may be slow, and need
not give the same rows twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from stackcorpus import progress
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake, Rows
from stackcorpus.lake.locking import holding
from stackcorpus.quality.choosing import ADDED, Prepare
from stackcorpus.quality.survey import ships
from stackcorpus.release.collection import THREADS, Collection, threads_with
from stackcorpus.stages.export_settings import ExportSettings
from stackcorpus.stages.own_step import Step, name_of, require_no_new_posts, with_step
from stackcorpus.stages.redaction import mask_counts, redacted, unredacted
from stackcorpus.tables import PREPARED


@contextmanager
def preparing(
    lake: Lake, settings: ExportSettings, step: Step | None, *, is_sample: bool
) -> Iterator[Prepare | None]:
    """The rows that the function gives can be read until the block ends."""
    if not (step or settings.redact):
        yield None
    elif is_sample:  # It is small, has no step, and must not write to the lake.
        yield lambda threads: redacted(threads).frame()
    else:
        with holding(lake, "build"):
            lake.drop(PREPARED)  # A run that was killed leaves it.
            try:
                yield partial(_prepared, lake, settings, step)
            finally:
                lake.drop(PREPARED)


def collection_for(threads: DataFrame) -> Collection:
    """The shape in which these rows ship."""
    if ADDED not in threads.columns:
        return THREADS
    descriptions = threads.schema[ADDED].metadata
    columns = to_arrow_schema(threads.select(f"{ADDED}.*").schema)
    return threads_with(pa.schema(f.with_metadata({"comment": descriptions[f.name]}) for f in columns))


def changes_made(threads: DataFrame, settings: ExportSettings, step: Step | None) -> dict[str, Any]:
    """What the manifest says of the preparation. `threads` are those that ship."""
    masked = {"masked": mask_counts(threads)} if settings.redact else {}
    return masked | ({"own_step": name_of(step)} if step else {})


def _prepared(lake: Lake, settings: ExportSettings, step: Step | None, threads: DataFrame) -> DataFrame:
    rows = threads.where(ships(settings.include_partial))
    if settings.redact:
        with progress.step("Redacting"):
            masked = redacted(rows)
            rows = _stored(lake, [masked], masked.schema)
    if step:
        with progress.step(f"Running your step, {name_of(step)}"):
            changed = with_step(rows, step)
            collection_for(changed)  # Refuses a column that no release can hold, before the work is done.
            rows = _stored(lake, changed, to_arrow_schema(changed.schema))
            if ADDED in rows.columns:
                rows = rows.withMetadata(ADDED, changed.schema[ADDED].metadata)
            require_no_new_posts(rows)
        if settings.redact and (found := unredacted(rows.where(ships(settings.include_partial)))):
            raise StackcorpusError(f"Your step undid --redact: {found[0]}")
    others = threads.where(f"NOT {ships(settings.include_partial)}")
    return rows.unionByName(others, allowMissingColumns=True)


def _stored(lake: Lake, rows: Rows, schema: pa.Schema) -> DataFrame:
    table = replace(PREPARED, schema=schema)
    lake.overwrite(table, rows)
    return lake.read(table, lake.version(table))
