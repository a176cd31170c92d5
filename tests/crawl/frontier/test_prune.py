from datetime import UTC, datetime

from stackcorpus.crawl.frontier.prune import superseded
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import RAW_PAGES
from support.crawl import HOST


def row(name, url, day, question=None, *, kind="question", outcome="ok", origin="fetch", **more):
    return more | {
        "capture_id": name,
        "url": url,
        "site": HOST,
        "question_id": question,
        "kind": kind,
        "outcome": outcome,
        "origin": origin,
        "fetched_at": day and datetime(2026, 1, day, tzinfo=UTC),
    }


ROWS = [
    # A newer whole generation replaces everything before it, imported or not.
    row("x-import", "q1", None, 1, origin="import"),
    row("x-import-list", "c1", 1, kind="comments", origin="import"),
    row("x-old", "q1", 2, 1),
    row("x-old-page", "q1p2", 2, 1, kind="answers", generation="x-old", verdict="whole"),
    row("new", "q1", 3, 1),
    row("new-list", "c1", 3, 1, kind="comments", generation="new", verdict="whole"),
    row("failure", "q1", 4, 1, outcome="failed"),
    # One that is not whole does not.
    row("whole", "q2", 1, 2, verdict="whole"),
    row("x-abandoned", "q2", 2, 2),
    row("unfinished", "q2", 3, 2),
    row("imported", "q3", 1, 3, origin="import"),
    row("unreadable", "q3", 2, 3, verdict="unreadable"),
    # A later parser may find an unreadable generation whole, so only a whole one replaces it.
    row("x-unreadable", "q8", 1, 8, verdict="unreadable"),
    row("readable", "q8", 2, 8, verdict="whole"),
    row("redesigned", "q8", 3, 8),
    row("redesigned-list", "c8", 3, 8, kind="comments", generation="redesigned", verdict="unreadable"),
    row("begun", "q8", 4, 8),
    row("only-copy", "q9", 1, 9, verdict="unreadable"),
    row("disagreeing", "q9", 2, 9, verdict="disagrees"),
    # A tombstone replaces no page, and stays until a whole thread follows it.
    row("deleted", "q4", 1, 4, verdict="whole"),
    row("tombstone", "q4", 2, 4, outcome="gone", verdict="gone"),
    row("undeleted", "q4", 3, 4),
    row("imported-and-deleted", "q6", 1, 6, origin="import"),
    row("miss", "q6", 2, 6, outcome="missing"),
    row("second-miss", "q6", 3, 6, outcome="gone", verdict="gone"),
    row("x-tombstone", "q7", 1, 7, outcome="gone"),
    row("back", "q7", 2, 7, verdict="whole"),
    row("fetched", "q5", 1, 5, verdict="whole"),
    row("later-import", "q5", 2, 5, origin="import"),
    row("x-listing", "l1", 1, kind="listing"),
    row("listing", "l1", 2, kind="listing"),
    row("lone-list", "c9", 1, kind="comments", origin="import"),
]


def test_only_what_no_release_can_need_is_superseded(spark):
    found = superseded(frame_of(spark, ROWS, RAW_PAGES.schema)).collect()
    assert {name for (name,) in found} == {r["capture_id"] for r in ROWS if r["capture_id"].startswith("x-")}
