"""Dumps -> raw_dumps. One commit adds them all, and a second drops what they replace."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import functions as F

from stackcorpus.archives.dumps.choice import Given, choose
from stackcorpus.archives.dumps.files import Dump
from stackcorpus.archives.dumps.stored import (
    SiteDumps,
    StoredTable,
    Tables,
    batch_id_of,
    by_site,
    stored_tables,
    tables_noted_in,
)
from stackcorpus.archives.dumps.summary import import_lines
from stackcorpus.archives.dumps.tasks import TASK_BYTES, Labels, in_tasks, readings_of
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Appendable, Lake, Part, sql_text
from stackcorpus.model.arrow_rows import Row
from stackcorpus.progress import report
from stackcorpus.tables import RAW_DUMPS


class PoorerDumpError(StackcorpusError):
    """A dump would replace a fuller one."""


def import_dumps(
    lake: Appendable, dumps: Sequence[Dump], task_bytes: int = TASK_BYTES, *, replace: bool = False
) -> list[list[str]]:
    """Returns the summary's lines for each site."""
    stored = stored_tables(lake)
    before = by_site(stored)
    new = {batch_id_of(d.site, d.fingerprints): d for d in dumps if not _stored_copy(d, before)}
    if new:
        parts = _parts(new, max((table.sequence for table in stored), default=0) + 1, task_bytes)
        if not isinstance(lake, Lake):
            parts = _checked(parts, lambda read: _chosen(before, _given(dumps, [*stored, *read]), replace))
        lake.append_parts(RAW_DUMPS, parts)
        stored = stored_tables(lake)
    given = _given(dumps, stored)
    try:
        after = _chosen(before, given, replace)
    except PoorerDumpError:
        if new:
            lake.with_spark().delete(RAW_DUMPS, _among(set(new)))
        raise
    batches = [tables for site, found in by_site(stored).items() if site in given for tables in found.all]
    _keep_only(lake, batches, [tables for kept in after.values() for tables in kept.all])
    return [list(import_lines(site, before[site], after[site], given[site])) for site in given]


def _parts(dumps: dict[str, Dump], first_sequence: int, task_bytes: int) -> list[Part]:
    done, total = 0, sum(file.size for dump in dumps.values() for file in dump.files.values())

    def on_bytes(count: int) -> None:
        nonlocal done
        report(done := done + count, total, "bytes")

    readings = (
        reading
        for sequence, (batch_id, dump) in enumerate(dumps.items(), first_sequence)
        for reading in readings_of(dump, Labels(dump.site, batch_id, sequence), task_bytes, on_bytes)
    )
    return in_tasks(readings, task_bytes)


def _stored_copy(dump: Dump, sites: dict[str, SiteDumps]) -> Tables:
    """The batch that has all the dump's files, if any. Naming tables together makes them one dump, so
    those that are stored apart are read again. So is a batch that an earlier stackcorpus read otherwise."""
    for tables in sites[dump.site].all:
        has_files = dump.fingerprints.items() <= {(name, t.fingerprint) for name, t in tables.items()}
        if has_files and _stored_ids(tables) == {_batch_id(tables)}:
            return tables
    return {}


def _given(dumps: Sequence[Dump], stored: list[StoredTable]) -> dict[str, list[Given]]:
    sites = by_site(stored)
    given: dict[str, list[Given]] = {}
    for dump in sorted(dumps, key=lambda dump: dump.site):
        given.setdefault(dump.site, []).append(Given(_stored_copy(dump, sites), dump.is_per_table))
    return given


def _chosen(
    before: dict[str, SiteDumps], given: dict[str, list[Given]], replace: bool
) -> dict[str, SiteDumps]:
    choices = {site: choose(before[site], named, replace) for site, named in given.items()}
    if refused := [f"that of {site} has {lack}" for site, (_, lacks) in choices.items() for lack in lacks]:
        raise PoorerDumpError(
            f"A dump would replace a fuller one, so nothing was imported: {'; '.join(refused)}.\n"
            "Import the complete dump, or add --replace to accept the loss."
        )
    return {site: kept for site, (kept, _) in choices.items()}


def _checked(parts: list[Part], check: Callable[[list[StoredTable]], object]) -> list[Part]:
    """For parts that run in this process. The last to end checks the notes of all, so that a refusal comes
    before the commit. Spark's tasks cannot see each other, so their rows are stored and deleted again."""
    notes: list[Row] = []
    ended: list[Part] = []

    def watched(part: Part) -> Iterator[pa.RecordBatch]:
        for batch in part():
            if batch["note"].null_count < len(batch):
                notes.extend(batch.to_pylist())
            yield batch
        ended.append(part)
        if len(ended) == len(parts):
            check(tables_noted_in(notes))

    return [partial(watched, part) for part in parts]


def _stored_ids(tables: Tables) -> set[str]:
    return {table.batch_id for table in tables.values()}


def _batch_id(tables: Tables) -> str:
    site = next(iter(tables.values())).site
    return batch_id_of(site, {name: table.fingerprint for name, table in tables.items()})


def _among(batch_ids: set[str]) -> str:
    return f"batch_id IN ({', '.join(map(sql_text, sorted(batch_ids)))})"


def _keep_only(lake: Appendable, stored: list[Tables], kept: list[Tables]) -> None:
    """In one commit. Tables that were stored apart and are now one dump get one batch id."""
    dropped = {batch_id for tables in stored if tables not in kept for batch_id in _stored_ids(tables)}
    joined = [tables for tables in kept if tables not in stored]
    new_ids = {f"{t.batch_id} {name}": _batch_id(tables) for tables in joined for name, t in tables.items()}
    if new_ids:
        in_spark, where = lake.with_spark(), _among(dropped | set(new_ids.values()))
        lookup = F.create_map(*(F.lit(text) for pair in new_ids.items() for text in pair))
        new_id = F.try_element_at(lookup, F.concat_ws(" ", "batch_id", "dump_table"))
        rows = in_spark.read(RAW_DUMPS).where(where).withColumn("batch_id", new_id)
        in_spark.overwrite(RAW_DUMPS, rows.where(F.col("batch_id").isNotNull()), where)
    elif dropped:
        lake.with_spark().delete(RAW_DUMPS, _among(dropped))
