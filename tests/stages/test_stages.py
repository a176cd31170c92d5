"""The stages as functions on DataFrames."""

import pyarrow as pa

from stackcorpus.captures import compress_page
from stackcorpus.spark.boundary import frame_of
from stackcorpus.stages.assemble import assemble
from stackcorpus.stages.license import with_license
from stackcorpus.stages.parse import parsed_posts
from stackcorpus.tables import POSTS, RAW_PAGES
from support.rows import SITE, answer, comment, question


def test_a_licence_is_stated_else_from_history_else_from_dates(spark):
    old, middle, new = "2011-04-07T23:59:59Z", "2011-04-08T00:00:00Z", "2018-05-02T00:00:00Z"
    cases = [
        ({"creation_date": old}, "2.5", "dates"),
        ({"creation_date": middle}, "3.0", "dates"),
        ({"creation_date": old, "last_edit_date": new}, "4.0", "dates"),
        ({"creation_date": old, "last_edit_date": new, "last_content_edit_date": middle}, "3.0", "history"),
        ({"creation_date": new, "stated_license": "CC BY-SA 2.5"}, "2.5", "stated"),
    ]
    posts = frame_of(spark, [{"post_id": n} | case[0] for n, case in enumerate(cases)], POSTS.schema)
    licensed = sorted(with_license(posts).select("post_id", "content_license", "license_source").collect())
    assert [row[1:] for row in licensed] == [(f"CC BY-SA {version}", how) for _, version, how in cases]


def test_an_archived_list_of_comments_finds_its_question(spark):
    posts = [
        question("q", comments=1),
        comment(5, 1, "c", question_id=None),
        comment(6, 99, question_id=None),
    ]
    stored = {"site": SITE, "outcome": "ok", "url": "https://"}
    pages = [
        stored | {"kind": "question", "capture_id": "q", "question_id": 1},
        stored | {"kind": "comments", "capture_id": "c", "post_id": 1},
        {"url": "junk.html", "outcome": "unreadable", "capture_id": "j", "problem": "empty: no content"},
    ]
    threads = assemble(
        with_license(frame_of(spark, posts, POSTS.schema)), frame_of(spark, pages, RAW_PAGES.schema)
    )
    found = {(row.status, *(loss.reason for loss in row.losses)) for row in threads.collect()}
    assert found == {("whole",), ("none", "missing-question"), ("none", "empty")}


def test_a_page_that_cannot_be_read_becomes_one_row_with_the_cause():
    bodies = {"empty": compress_page(b""), "unreadable": b"not zstd"}
    captures = [{"url": f"https://{SITE}/questions/1", "capture_id": k, "body": v} for k, v in bodies.items()]
    rows = parsed_posts(pa.RecordBatch.from_pylist(captures, RAW_PAGES.schema)).to_pylist()
    assert [(row["capture_id"], row["problem"].partition(": ")[0]) for row in rows] == [
        (k, k) for k in bodies
    ]


def test_a_thread_whose_answer_was_merged_away_is_held_back(spark):
    later = {"question_id": 9, "snapshot_date": "1970-02-01T00:00:00Z"}
    merged = [question("q", 1) | later | {"post_id": 9}, answer(2, "q", **later)]
    unrelated = question(comments=1) | {"question_id": 5, "post_id": 5}
    posts = [question(answers=1), answer(2), *merged, unrelated, comment(2, 5, question_id=5)]
    page = {"site": SITE, "outcome": "ok", "url": "https://", "kind": "question", "capture_id": "q"}
    raw_pages = frame_of(spark, [page | {"question_id": 9}], RAW_PAGES.schema)
    threads = assemble(with_license(frame_of(spark, posts, POSTS.schema)), raw_pages)
    assert dict(threads.select("question_id", "reason").collect()) == {1: "post-moved", 5: None, 9: None}
