"""What `import`, `status` and a release's manifest say of the lake's dumps."""

from collections.abc import Iterator
from typing import Any

from stackcorpus.archives.dumps.choice import Given
from stackcorpus.archives.dumps.stored import SiteDumps, Tables, by_site, snapshot_of, stored_tables
from stackcorpus.lake import Lake
from stackcorpus.model.dump_row import DUMP_TABLES, DumpTable
from stackcorpus.network.licenses import TRAINING_CONDITION
from stackcorpus.progress import counted

# The dump of April 2024 is the last without the condition. The next, of July, has rows up to 30 June.
_CONDITION_SINCE = "2024-05"
_JOIN_BY_HAND = "If it belongs to this dump, import it in one command with Posts."
_WITHOUT: dict[DumpTable, str] = {
    "Posts": "there are no threads, so these tables wait until it is imported",
    "Comments": "threads that have comments are held back as not whole",
    "Users": "authors keep their id and profile link, but have no name or reputation",
    "PostHistory": "close reasons, locks and protections are unknown, and unstated licences come from dates",
    "PostLinks": "duplicate_of lists only the questions that PostHistory names",
}


def dump_summary(lake: Lake) -> list[dict[str, Any]]:
    """For each site, the dump that `build` reads."""
    return [_describe(site, _shown(dumps)) for site, dumps in by_site(stored_tables(lake)).items()]


def _shown(dumps: SiteDumps) -> Tables:
    return dumps.current or {name: table for tables in dumps.waiting for name, table in tables.items()}


def _describe(site: str, tables: Tables) -> dict[str, Any]:
    return {
        "site": site,
        "snapshot_date": snapshot_of(tables.values()),
        "rows": {name: tables[name].rows for name in DUMP_TABLES if name in tables},
        "quarantined_rows": sum(table.bad_rows for table in tables.values()),
        "missing_tables": {name: _WITHOUT[name] for name in DUMP_TABLES if name not in tables},
        "files": [
            {"name": name, "sha256": sha256}
            for name, sha256 in sorted({(t.file, t.sha256) for t in tables.values() if t.file}, key=str)
        ],
        "training_condition": _training_condition(tables),
    }


def _training_condition(tables: Tables) -> str | None:
    return TRAINING_CONDITION if (snapshot_of(tables.values()) or "") >= _CONDITION_SINCE else None


def import_lines(site: str, before: SiteDumps, after: SiteDumps, given: list[Given]) -> Iterator[str]:
    """What an import did to one site."""
    kept = {table for tables in after.all for table in tables.values()}
    left_out = [dump.tables for dump in given if kept.isdisjoint(dump.tables.values())]
    shown = _shown(after)
    if after.current != before.current or any(tables not in before.waiting for tables in after.waiting):
        state = "imported"
    else:
        state = "unchanged" if left_out else "already in the lake"
    yield f"{site}: {state}. Dump of {_day(shown)}, with rows: {_rows(shown)}"
    for tables in before.all:
        if replaced := {name: table for name, table in tables.items() if table not in kept}:
            yield f"It replaces the tables of {_day(replaced)}, with rows: {_rows(replaced)}"
    for tables in left_out:
        remedy = "Add --replace to use it." if "Posts" in tables else _JOIN_BY_HAND
        yield f"The dump of {_day(tables)} was left out, as this one is as new or newer. {remedy}"
    if any(_training_condition(dump.tables) for dump in given):
        yield f"{TRAINING_CONDITION} Check the terms under which you got this one."
    if bad := sum(table.bad_rows for table in shown.values()):
        yield f"{counted(bad, 'row')} quarantined; `build` names the reasons."
    for name in DUMP_TABLES if after.current else ("Posts",):
        if name not in shown:
            yield f"No {name}: {_WITHOUT[name]}."
    if after.current and after.waiting:
        waiting = _shown(SiteDumps(waiting=after.waiting))
        awaited = ", ".join(name for name in after.current if name not in waiting) or "the rest of its dump"
        yield f"Stored, and waiting for {awaited}: {_rows(waiting)} of {_day(waiting)}."
        yield "If that is all of it, import its files in one command, with --replace if it lacks a table."


def _day(tables: Tables) -> str:
    return (snapshot_of(tables.values()) or "no date").partition("T")[0]


def _rows(tables: Tables) -> str:
    return ", ".join(f"{tables[name].rows:,} {name}" for name in DUMP_TABLES if name in tables)
