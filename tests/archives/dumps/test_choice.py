from dataclasses import replace
from itertools import count, permutations

import pytest

from stackcorpus.archives.dumps.choice import Given, choose
from stackcorpus.archives.dumps.stored import SiteDumps, StoredTable, by_site

OLD = {"Posts": "2023-12-01", "Comments": "2023-12-01", "Users": "2023-12-01"}
NEW = {"Posts": "2024-03-01", "Comments": "2024-03-01", "Users": "2024-03-01"}


class Site:
    """One site's tables through several imports. Between two of them, only their notes are remembered."""

    def __init__(self, *dumps):
        self.stored, self.numbers = [], count()
        for dates in dumps:
            self.take(dates)

    def store(self, dates, rows=10**6, bad_rows=0):
        number = next(self.numbers)
        tables = {
            name: StoredTable("site", str(number), name, "", number, rows, rows, bad_rows, date)
            for name, date in dates.items()
        }
        self.stored += tables.values()
        return tables

    def take(self, *dumps, is_per_table=False, forced=False, **sizes):
        before = list(self.stored)
        given = [Given(self.store(dates, **sizes), is_per_table) for dates in dumps]
        dumps, refusals = choose(by_site(before).get("site", SiteDumps()), given, forced)
        kept = [replace(t, batch_id=f"kept {n}") for n, d in enumerate(dumps.all) for t in d.values()]
        self.stored = before if refusals else kept
        return refusals

    @property
    def dates(self):
        """Of the current dump, and then of each that waits."""
        dumps = by_site(self.stored).get("site", SiteDumps())
        return [{name: t.newest for name, t in tables.items()} for tables in (dumps.current, *dumps.waiting)]


@pytest.mark.parametrize("dumps", [(OLD, NEW), (NEW, OLD), (NEW, {"Users": OLD["Users"]})])
def test_the_newer_dump_is_kept_in_any_order_and_in_one_command(dumps):
    together = Site()
    together.take(*dumps)
    assert Site(*dumps).dates == together.dates == [NEW]


@pytest.mark.parametrize(
    ("dates", "sizes", "lack"),
    [
        ({"Posts": NEW["Posts"]}, {}, "no Comments, no Users"),
        (NEW, {"rows": 800_000}, "800,000 Posts instead of 1,000,000, 800,000 Comments instead of 1,000,000"),
        ({"Posts": OLD["Posts"]}, {"bad_rows": 999_999}, "1 Posts instead of 1,000,000"),
        ({"Users": OLD["Users"]}, {"rows": 1}, "1 Users instead of 1,000,000"),
    ],
)
def test_a_poorer_dump_is_refused_unless_it_is_forced(dates, sizes, lack):
    site = Site(OLD)
    assert site.take(dates, **sizes) == [lack]
    assert site.take(dates, forced=True, **sizes) == []
    assert site.dates[0].items() >= dates.items()


def test_a_dump_may_lose_a_few_posts():
    site = Site(OLD)
    assert site.take(NEW, rows=950_000) == []
    assert site.dates == [NEW]


def test_a_poorer_dump_is_refused_beside_a_fuller_one_in_the_same_command():
    assert Site().take({"Posts": NEW["Posts"]}, OLD) == ["no Comments, no Users"]


def test_an_older_dump_can_be_forced():
    site = Site(NEW)
    site.take(OLD, forced=True)
    assert site.dates == [OLD]


def test_a_table_of_the_same_dump_replaces_only_itself():
    site = Site(OLD, {"Posts": OLD["Posts"]})
    assert {t.table: t.sequence for t in site.stored} == {"Posts": 1, "Comments": 0, "Users": 0}


@pytest.mark.parametrize("before", [(), (OLD,), ({"Posts": OLD["Posts"], "Users": OLD["Users"]},)])
@pytest.mark.parametrize("order", list(permutations(NEW)))
def test_archives_of_one_table_may_come_in_any_order_and_no_table_is_lost_on_the_way(before, order):
    site = Site(*before)
    for name in order:
        assert site.take({name: NEW[name]}, is_per_table=True) == []
        assert all(site.dates[0].keys() >= dump.keys() for dump in before)
        assert len(set(site.dates[0].values())) <= 1
    assert site.dates == [NEW]


@pytest.mark.parametrize("order", list(permutations(NEW)))
def test_a_poorer_table_is_refused_as_soon_as_it_meets_its_posts(order):
    site = Site(OLD)
    meeting = max(order.index("Posts"), order.index("Comments"))
    for number, name in enumerate(order):
        table, options = (
            {name: NEW[name]},
            {"is_per_table": True, "rows": 10**6 // (1 + (name == "Comments"))},
        )
        refusals = site.take(table, **options)
        if number == meeting:
            (lack,) = refusals
            assert lack.endswith("500,000 Comments instead of 1,000,000")
            assert site.dates[0] == OLD
            refusals = site.take(table, forced=True, **options)
        assert refusals == []
    assert site.dates == [NEW]


@pytest.mark.parametrize("order", list(permutations(NEW)))
def test_forcing_the_last_table_of_a_complete_dump_completes_it(order):
    site = Site(OLD)
    for name in order:
        assert site.take({name: NEW[name]}, is_per_table=True, forced=name == order[-1]) == []
    assert site.dates == [NEW]


@pytest.mark.parametrize("order", list(permutations([500_000, 10**6])))
def test_of_two_waiting_copies_of_a_table_the_fuller_joins(order):
    site = Site(OLD)
    for rows in order:
        site.take({"Comments": NEW["Comments"]}, is_per_table=True, rows=rows)
    assert site.take({"Posts": NEW["Posts"], "Users": NEW["Users"]}, is_per_table=True) == []
    assert site.dates == [NEW]


@pytest.mark.parametrize("dates", [OLD, {"Users": OLD["Users"]}, {"Users": "2025-01-01"}])
def test_forcing_another_dumps_tables_does_not_force_the_posts_that_wait(dates):
    site = Site(OLD)
    site.take({"Posts": NEW["Posts"]}, is_per_table=True)
    site.take(dates, is_per_table=True, forced=True)
    assert site.dates[0] == OLD


def test_an_archive_of_few_posts_does_not_even_wait():
    assert Site(OLD).take({"Posts": NEW["Posts"]}, is_per_table=True, rows=1)


def test_posts_that_wait_never_pass_for_the_current_dump():
    site = Site(OLD)
    site.take({"Posts": "2025-01-01"}, is_per_table=True)
    site.take(NEW)
    assert site.dates == [NEW]


def test_a_waiting_table_joins_only_its_own_dump():
    assert Site({"PostLinks": "2023-12-01"}, NEW).dates == [NEW]
    assert Site({"PostLinks": "2024-06-01"}, NEW).dates == [NEW, {"PostLinks": "2024-06-01"}]


def test_a_small_sites_tables_may_end_far_apart():
    site, dates = Site(), {"Posts": "2020-08-24", "Users": "2020-06-14", "PostLinks": "2018-08-11"}
    for name, rows in {"Posts": 177, "Users": 272, "PostLinks": 20}.items():
        site.take({name: dates[name]}, rows=rows)
    assert site.dates == [dates]


@pytest.mark.parametrize("dates", [NEW, {"Posts": "2020-01-01"}, {"PostLinks": OLD["Posts"]}])
def test_what_an_interrupted_import_stored_replaces_nothing(dates):
    site = Site(OLD)
    site.store(dates)
    assert site.dates[0] == OLD
