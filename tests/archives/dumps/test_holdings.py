from itertools import permutations

import pytest

from stackcorpus.archives.dumps.holdings import StoredTable, holdings_of

BUSY = 10**6
OLD = {"Posts": "2023", "Comments": "2023", "Users": "2023"}
NEW = {"Posts": "2024", "Comments": "2024", "Users": "2024"}


def day(date):
    return date if "-" in date else f"{date}-01-01"


def after(*imports, rows=1):
    """For each table that stands and each that waits: its date, and the number of the import it came in."""
    stored = [
        StoredTable("site", f"batch {number}", table, "", number, rows, 1, 0, day(newest))
        for number, tables in enumerate(imports)
        for table, newest in tables.items()
    ]
    holding = holdings_of(stored)["site"]
    return [
        {name: (t.newest.removesuffix("-01-01"), t.sequence) for name, t in side.items()}
        for side in vars(holding).values()
    ]


def dates(tables):
    return {name: newest for name, (newest, _) in tables.items()}


@pytest.mark.parametrize("imports", [(OLD, NEW), (NEW, OLD), (NEW, {"Users": "2023"})])
def test_the_newer_dump_stands_in_either_order(imports):
    assert list(map(dates, after(*imports))) == [NEW, {}]


def test_a_newer_dump_keeps_no_table_of_the_older():
    assert after(OLD, {"Posts": "2024"}) == [{"Posts": ("2024", 1)}, {}]


def test_a_table_of_the_same_dump_replaces_only_itself():
    current, _ = after(OLD, {"Posts": "2023"})
    assert current == {"Posts": ("2023", 1), "Comments": ("2023", 0), "Users": ("2023", 0)}


@pytest.mark.parametrize("before", [(), (OLD,)])
@pytest.mark.parametrize("order", list(permutations(NEW)))
def test_tables_may_come_one_by_one_in_any_order(before, order):
    assert list(map(dates, after(*before, *({table: "2024"} for table in order)))) == [NEW, {}]


def test_the_older_dump_stands_whole_until_the_newer_has_posts():
    assert list(map(dates, after(OLD, {"Comments": "2024"}))) == [OLD, {"Comments": "2024"}]
    assert list(map(dates, after({"Comments": "2024"}, OLD))) == [OLD, {"Comments": "2024"}]


def test_a_waiting_table_of_an_older_dump_joins_no_newer_one():
    assert list(map(dates, after({"Comments": "2023", "PostLinks": "2023"}, NEW))) == [NEW, {}]


def one_by_one(tables, rows):
    """As a lake does it: what neither stands nor waits is deleted before the next import."""
    stored = []
    for number, (name, date) in enumerate(tables):
        stored.append(StoredTable("site", f"batch {number}", name, "", number, rows, 1, 0, day(date)))
        holding = holdings_of(stored)["site"]
        stored = [*holding.current.values(), *holding.waiting.values()]
    return [{name: t.newest.removesuffix("-01-01") for name, t in s.items()} for s in vars(holding).values()]


@pytest.mark.parametrize("rows", [1, BUSY])
@pytest.mark.parametrize(
    ("others", "current", "waiting"),
    [
        ([("Posts", "2023"), ("Comments", "2025")], {"Comments": "2025"}, {}),
        ([("Comments", "2023"), ("Comments", "2025")], {"Comments": "2025"}, {}),
        ([("Posts", "2023"), ("Comments", "2023")], {}, {}),
        ([("Users", "2025-01-03"), ("Comments", "2027")], {"Users": "2025-01-03"}, {"Comments": "2027"}),
        (
            [("Posts", "2024-10-01"), ("Comments", "2024-10-01"), ("Comments", "2024-12-30")],
            {"Comments": "2024-12-30"},
            {},
        ),
    ],
)
def test_single_tables_of_several_dumps_end_the_same_in_any_order(others, current, waiting, rows):
    for order in permutations([("Posts", "2025"), *others]):
        assert one_by_one(order, rows) == [{"Posts": "2025"} | current, waiting], order


def test_only_a_small_sites_tables_may_lag_its_posts():
    tables = {"Posts": "2025", "Comments": "2024-10-01", "PostLinks": "2019"}
    assert one_by_one(tables.items(), rows=500) == [tables, {}]
    assert one_by_one(tables.items(), rows=BUSY) == [{"Posts": "2025"}, {}]
    assert list(map(dates, after(tables, rows=BUSY))) == [tables, {}]
