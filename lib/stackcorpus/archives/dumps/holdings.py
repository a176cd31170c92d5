"""Which dump stands for each site. It follows from the notes alone, so an interrupted import is harmless."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from stackcorpus.model.dump_row import DumpTable

# Raise it when the same XML would give other rows, so that importing a dump again takes effect.
_ROWS_VERSION = 1

# How far the newest rows of one release's tables may lie apart. Releases are a quarter apart, or more.
_BUSY_ROWS = 100_000
_BUSY_GAP = timedelta(days=45)
_QUIET_GAP = timedelta(days=500)


@dataclass(frozen=True)
class StoredTable:
    site: str
    batch_id: str
    table: DumpTable
    fingerprint: str
    sequence: int
    rows: int
    posts: int
    bad_rows: int
    newest: str | None


Tables = dict[DumpTable, StoredTable]


@dataclass
class Holding:
    current: Tables  # Empty until a site has Posts.
    waiting: Tables  # Tables of a dump whose Posts has not been imported yet.


def batch_id_of(site: str, fingerprints: Mapping[DumpTable, str]) -> str:
    content = json.dumps([_ROWS_VERSION, site, sorted(fingerprints.items())])
    return f"dump-{hashlib.sha256(content.encode()).hexdigest()[:20]}"


def snapshot_of(tables: Iterable[StoredTable]) -> str | None:
    return max((table.newest for table in tables if table.newest), default=None)


def batches_of(stored: Iterable[StoredTable]) -> list[Tables]:
    """In the order of their import."""
    batches: dict[str, Tables] = defaultdict(dict)
    for table in stored:
        batches[table.batch_id][table.table] = table
    return sorted(batches.values(), key=lambda tables: max((t.sequence, t.batch_id) for t in tables.values()))


def holdings_of(stored: Iterable[StoredTable]) -> dict[str, Holding]:
    # Tables keep their sequence when they are joined into one batch, so it tells which came together.
    imports: dict[str, dict[tuple[int, str], Tables]] = defaultdict(lambda: defaultdict(dict))
    for table in sorted(stored, key=lambda table: (table.site, table.sequence, table.batch_id)):
        imports[table.site][table.sequence, table.batch_id][table.table] = table
    return {site: _holding(list(found.values())) for site, found in imports.items()}


def _holding(imports: list[Tables]) -> Holding:
    """The newest Posts stands, with the tables that came with it and then those nearest to it in time."""
    holding = Holding({}, {})
    for tables in (tables for tables in imports if "Posts" in tables):
        order = _compare(tables, holding.current)
        if order != -1:
            holding.current = _joined(holding.current, tables) if order == 0 else tables

    posts = holding.current.get("Posts")
    loose = [tables for tables in imports if "Posts" not in tables]
    for tables in sorted(loose, key=lambda tables: _distance(tables, posts)):
        order = _compare(tables, holding.current)
        if order is None:
            order = _compare_with_posts(tables, posts) if posts else 1
        if order == 0:
            holding.current = _joined(holding.current, tables)
        elif order == 1:
            holding.waiting = _joined(holding.waiting, tables)
    return holding


def _joined(held: Tables, tables: Tables) -> Tables:
    both = sorted([*held.values(), *tables.values()], key=lambda table: (table.newest or "", table.sequence))
    return {table.table: table for table in both}


def _compare(tables: Tables, held: Tables) -> int | None:
    """-1 for older, 1 for newer. A quiet table lags a busy one, so like is compared with like first."""
    shared = tables.keys() & held.keys()
    if not shared:
        return None
    new, old = (snapshot_of(side[name] for name in shared) or "" for side in (tables, held))
    return (new > old) - (new < old)


def _compare_with_posts(tables: Tables, posts: StoredTable) -> int:
    lead = _lead(tables, posts)
    if lead is None or any(table.batch_id == posts.batch_id for table in tables.values()):
        return 0
    is_busy = min(posts.rows, max(table.rows for table in tables.values())) >= _BUSY_ROWS
    if not is_busy and tables.keys() == {"PostLinks"}:  # A small site can go years without a link.
        lead = max(lead, timedelta())
    gap = _BUSY_GAP if is_busy else _QUIET_GAP
    return (lead > gap) - (lead < -gap)


def _distance(tables: Tables, posts: StoredTable | None) -> timedelta:
    lead = _lead(tables, posts) if posts else None
    return timedelta.max if lead is None else abs(lead)


def _lead(tables: Tables, posts: StoredTable) -> timedelta | None:
    newest = snapshot_of(tables.values())
    if newest is None or posts.newest is None:
        return None
    return datetime.fromisoformat(newest) - datetime.fromisoformat(posts.newest)
