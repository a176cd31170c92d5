from datetime import UTC, datetime

from stackcorpus.crawl.api.coverage import ApiCoverage
from stackcorpus.crawl.frontier.coverage import Coverage
from stackcorpus.crawl.frontier.states import latest_served, thread_states
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import RAW_PAGES
from support.crawl import HOST


def imported(question, day, outcome, verdict=None):
    time = day and datetime(2026, 1, day, tzinfo=UTC)
    row = {"site": HOST, "kind": "question", "origin": "import", "capture_id": f"{question} {day}"}
    return row | {"question_id": question, "fetched_at": time, "outcome": outcome, "verdict": verdict}


def test_an_imported_tombstone_is_checked_unless_it_has_good_evidence(spark, lake):
    rows = [
        *(imported(1, 1, "ok"), imported(1, 2, "gone")),
        imported(2, None, "gone"),
        *(imported(3, 1, "ok"), imported(3, 2, "gone", "gone")),
        *(imported(4, 1, "gone", "gone"), imported(4, 2, "ok")),
        imported(5, 1, "ok"),
    ]
    lake.append(RAW_PAGES, frame_of(spark, rows, RAW_PAGES.schema))
    states = thread_states(lake, {HOST: ApiCoverage(HOST)})
    assert {row.question_id: (row.state, row.is_found) for row in states.collect()} == {
        1: ("missing", False),
        2: ("missing", False),
        3: ("gone", False),
        4: ("stale", True),
        5: ("imported", True),
    }
    assert latest_served(states, [HOST], 5) == {HOST: [5]}


def fetched(*facts):
    return imported(*facts) | {"origin": "fetch"}


def states_of(lake, **times):
    return {
        row.question_id: row.state for row in thread_states(lake, {HOST: Coverage(HOST)}, **times).collect()
    }


def test_a_refresh_asks_again_for_the_threads_that_are_not_whole(spark, lake):
    rows = [fetched(n, 1, "ok", verdict) for n, verdict in enumerate(["whole", "disagrees", "unreadable"])]
    lake.append(RAW_PAGES, frame_of(spark, rows, RAW_PAGES.schema))
    assert states_of(lake, refreshed_at=2e9) == {0: "whole", 1: "stale", 2: "stale"}


def test_an_id_that_was_tried_in_vain_is_not_fetched_again_with_the_old_threads(spark, lake):
    rows = [fetched(1, 1, "missing"), fetched(2, 1, "ok", "whole"), fetched(2, 2, "gone", "gone")]
    lake.append(RAW_PAGES, frame_of(spark, rows, RAW_PAGES.schema))
    assert states_of(lake, refetch_before=2e9) == {1: "no-question", 2: "stale"}
