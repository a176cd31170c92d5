"""Which of a site's dumps the lake keeps after an import."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from stackcorpus.archives.dumps.stored import SiteDumps, Tables, snapshot_of
from stackcorpus.model.dump_row import DUMP_TABLES

# The share of a table's rows that a new dump may lack. Sites delete far less between two dumps.
_TOLERATED_LOSS = {"Posts": 0.1, "Comments": 0.1, "Users": 0.5, "PostHistory": 0.5, "PostLinks": 0.5}
_HALF_A_QUARTER = 45  # In days. Dumps come out once a quarter.
_QUIET_DAYS_TIMES_ROWS = 100_000  # A table of 1,000 rows may get no new one for 100 days.


@dataclass(frozen=True)
class Given:
    """Tables that the command names, in one folder or archive."""

    tables: Tables
    is_per_table: bool = False  # They are archives of one table each, so more may follow.


def choose(before: SiteDumps, given: list[Given], replace: bool = False) -> tuple[SiteDumps, list[str]]:
    """What the lake keeps, and what each refused dump lacks."""
    named = [dump.tables for dump in given]
    stored = SiteDumps(before.current, before.waiting + [t for t in named if t not in before.all])
    loose = [tables for tables in stored.waiting if "Posts" not in tables]
    # Posts that wait share the fate of the tables that join them, so that their order makes no difference.
    newer = [tables for tables in stored.waiting if _compare(tables, stored.current) > 0]
    joining = {table for tables in newer if tables in loose and tables in named for table in tables.values()}
    at_stake = named + [t for t in newer if "Posts" in t and joining & set(_completed(t, loose).values())]
    dumps = [
        t for t in stored.all if "Posts" in t and (t in at_stake or (t in stored.waiting and not replace))
    ]
    current, refusals = stored.current, []

    def consider(tables: Tables) -> Tables:
        """The current dump, after these tables have had their turn."""
        age = _compare(tables, current)
        is_forced = replace and tables in at_stake
        if age != 0 and not ("Posts" in tables and (age > 0 or is_forced)):
            return current
        dump = _completed(current | tables if age == 0 else tables, loose)
        missing = [f"no {name}" for name in DUMP_TABLES if name in current and name not in dump]
        shrunk = list(_shrunk(dump, current))
        if is_forced or not (missing or shrunk):
            return dump
        may_wait = tables not in named or Given(tables, is_per_table=True) in given
        if tables in at_stake and (shrunk or not may_wait):
            refusals.append(", ".join(missing + shrunk))
        return current

    # The last one wins among equals, so a command that names two copies of a dump keeps the same one.
    for tables in sorted(dumps, key=lambda t: (snapshot_of(t.values()) or "", t == stored.current)):
        current = consider(tables)
    for tables in _nearest_first(loose, current):
        current = consider(tables)
    return SiteDumps(current, [t for t in stored.waiting if _waits(t, current)]), refusals


def _completed(dump: Tables, loose: list[Tables]) -> Tables:
    fullest_first = sorted(loose, key=lambda tables: -sum(table.rows for table in tables.values()))
    for tables in _nearest_first(fullest_first, dump):
        if _compare(tables, dump) == 0:
            dump = tables | dump
    return dump


def _waits(tables: Tables, current: Tables) -> bool:
    # `by_site` takes the first stored Posts as current, so none that came before the current ones may stay.
    is_overtaken = "Posts" in tables and tables["Posts"].sequence < current["Posts"].sequence
    return _compare(tables, current) > 0 and not is_overtaken


def _shrunk(dump: Tables, current: Tables) -> Iterator[str]:
    for name in (name for name in DUMP_TABLES if name in dump and name in current):
        new, old = (tables[name].rows - tables[name].bad_rows for tables in (dump, current))
        if new < old * (1 - _TOLERATED_LOSS[name]):
            yield f"{new:,} {name} instead of {old:,}"


def _compare(tables: Tables, dump: Tables) -> int:
    """-1 if the tables are older than the dump, 1 if they are newer, and 0 if they belong to it."""
    if not dump:
        return 1
    if shared := tables.keys() & dump.keys():
        new, old = (snapshot_of(side[name] for name in shared) or "" for side in (tables, dump))
        return (new > old) - (new < old)
    days = _days_ahead(tables, dump)
    rows_of_the_earlier = max(table.rows for table in (dump if days > 0 else tables).values())
    tolerance = _HALF_A_QUARTER + _QUIET_DAYS_TIMES_ROWS / max(rows_of_the_earlier, 1)
    return (days > tolerance) - (days < -tolerance)


def _nearest_first(loose: list[Tables], dump: Tables) -> list[Tables]:
    return sorted(loose, key=lambda tables: abs(_days_ahead(tables, dump)))


def _days_ahead(tables: Tables, dump: Tables) -> int:
    new, old = snapshot_of(tables.values()), snapshot_of(dump.values())
    return (datetime.fromisoformat(new) - datetime.fromisoformat(old)).days if new and old else 0
