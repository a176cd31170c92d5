"""What the lake has of dumps, read from the few rows of `raw_dumps` that are notes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from stackcorpus.lake import Appendable
from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.dump_row import DumpTable, Note
from stackcorpus.network.sites import site_of
from stackcorpus.tables import RAW_DUMPS

# Raise it when the same files would give other rows, so that importing a dump again takes effect.
_ROWS_VERSION = 2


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
    file: str | None = None
    sha256: str | None = None


Tables = dict[DumpTable, StoredTable]


@dataclass
class SiteDumps:
    current: Tables = field(default_factory=dict)  # What `build` reads. Empty until the site has Posts.
    waiting: list[Tables] = field(default_factory=list)  # Parts of a dump that is not complete yet.

    @property
    def all(self) -> list[Tables]:
        return list(filter(None, [self.current, *self.waiting]))


def batch_id_of(site: str, fingerprints: Mapping[DumpTable, str]) -> str:
    content = json.dumps([_ROWS_VERSION, site, sorted(fingerprints.items())])
    return f"dump-{hashlib.sha256(content.encode()).hexdigest()[:20]}"


def snapshot_of(tables: Iterable[StoredTable]) -> str | None:
    return max((table.newest for table in tables if table.newest), default=None)


def stored_tables(lake: Appendable) -> list[StoredTable]:
    return tables_noted_in(lake.rows_having(RAW_DUMPS, "note", ("site", "batch_id", "dump_table")))


def tables_noted_in(rows: Iterable[Row]) -> list[StoredTable]:
    pieces: dict[tuple[str, str, DumpTable], list[Note]] = defaultdict(list)
    for row in rows:
        site = site_of(row["site"]) or row["site"]  # It may have been stored under a name that it has lost.
        pieces[site, row["batch_id"], row["dump_table"]].append(json.loads(row["note"]))
    return [
        StoredTable(
            *key,
            fingerprint=notes[0]["fingerprint"],
            sequence=notes[0]["sequence"],
            rows=sum(note["rows"] for note in notes),
            posts=sum(note["posts"] for note in notes),
            bad_rows=sum(note["bad_rows"] for note in notes),
            newest=max(filter(None, (note["newest"] for note in notes)), default=None),
            file=notes[0].get("file"),
            sha256=next((note["sha256"] for note in notes if "sha256" in note), None),
        )
        for key, notes in pieces.items()
    ]


def by_site(stored: Iterable[StoredTable]) -> dict[str, SiteDumps]:
    """A site's current dump is the first that was stored with Posts. A later one takes over only when
    `import` deletes it, so an import that is interrupted replaces nothing."""
    batches: dict[tuple[str, str], Tables] = defaultdict(dict)
    for table in sorted(stored, key=lambda table: (table.site, table.table != "Posts", table.sequence)):
        batches[table.site, table.batch_id][table.table] = table
    sites: dict[str, SiteDumps] = defaultdict(SiteDumps)
    for (site, _), tables in batches.items():
        dumps = sites[site]
        if "Posts" in tables and not dumps.current:
            dumps.current = tables
        else:
            dumps.waiting.append(tables)
    return sites
