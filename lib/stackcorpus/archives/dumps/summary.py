"""What the lake holds of dumps, from the few rows that are notes."""

import json
from collections import defaultdict
from typing import Any

from stackcorpus.archives.dumps.holdings import StoredTable, Tables, holdings_of, snapshot_of
from stackcorpus.lake import Appendable, Lake
from stackcorpus.model.dump_row import DUMP_TABLES, DumpTable, Note
from stackcorpus.tables import RAW_DUMPS

WITHOUT: dict[DumpTable, str] = {
    "Posts": "there are no threads, so these tables wait until it is imported",
    "Comments": "threads that have comments are held back as not whole",
    "Users": "authors keep their id and profile link, but have no name or reputation",
    "PostHistory": "close reasons, locks and protections are unknown, and unstated licences come from dates",
    "PostLinks": "duplicate_of lists only the questions that PostHistory names",
}


def stored_tables(lake: Appendable) -> list[StoredTable]:
    pieces: dict[tuple[str, str, DumpTable, str, int], list[Note]] = defaultdict(list)
    for row in lake.rows_having(RAW_DUMPS, "note", ("site", "batch_id", "dump_table")):
        note: Note = json.loads(row["note"])
        pieces[row["site"], row["batch_id"], row["dump_table"], note["fingerprint"], note["sequence"]].append(
            note
        )
    return [StoredTable(*key, *_totals(notes)) for key, notes in pieces.items()]


def _totals(notes: list[Note]) -> tuple[int, int, int, str | None]:
    return (
        sum(note["rows"] for note in notes),
        sum(note["posts"] for note in notes),
        sum(note["bad_rows"] for note in notes),
        max(filter(None, (note["newest"] for note in notes)), default=None),
    )


def describe(site: str, tables: Tables) -> dict[str, Any]:
    return {
        "site": site,
        "snapshot_date": snapshot_of(tables.values()),
        "rows": {name: tables[name].rows for name in DUMP_TABLES if name in tables},
        "quarantined_rows": sum(table.bad_rows for table in tables.values()),
        "missing_tables": {name: WITHOUT[name] for name in DUMP_TABLES if name not in tables},
    }


def dump_summary(lake: Lake) -> list[dict[str, Any]]:
    """For each site, the dump that `build` reads."""
    holdings = holdings_of(stored_tables(lake))
    return [describe(site, holding.current or holding.waiting) for site, holding in holdings.items()]
