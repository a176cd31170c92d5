from datetime import UTC, datetime

from stackcorpus.archives.pages.missing import confirm_missing
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import RAW_PAGES

JANUARY, MARCH, MAY = (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 3, 5))


def test_a_tombstone_hides_only_what_two_not_found_pages_came_after(lake):
    times = {
        "twice": [JANUARY, MARCH],
        "often": [JANUARY, MARCH, MAY, MAY.replace(minute=59)],
        "an hour apart": [MAY, MAY.replace(hour=1)],
        "retried": [None, MAY, MAY.replace(minute=59)],
    }
    missing = {"kind": "question", "outcome": "missing", "origin": "import", "batch_id": "import-0"}
    rows = [
        missing | {"url": url, "fetched_at": time, "capture_id": f"{url} {time}"}
        for url in times
        for time in times[url]
    ]
    lake.append(RAW_PAGES, frame_of(lake.spark, rows, RAW_PAGES.schema))
    confirm_missing(lake, "import-1")
    confirm_missing(lake, "import-2")
    gone = lake.read(RAW_PAGES).where("outcome = 'gone'").selectExpr("url", "unix_seconds(fetched_at)")
    assert sorted(map(tuple, gone.collect())) == [
        ("an hour apart", MAY.timestamp()),
        ("often", MARCH.timestamp()),
        ("twice", JANUARY.timestamp()),
    ]
