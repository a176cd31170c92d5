import json
from datetime import UTC, datetime

from stackcorpus.captures import compress_page
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import RAW_PAGES
from support.api_items import SITE, item
from support.commands import stackcorpus, threads_in


def stored(question):
    number = question["question_id"]
    row = {
        "url": f"https://{SITE}/questions/{number}",
        "site": SITE,
        "question_id": number,
        "kind": "question",
    }
    row |= {"outcome": "ok", "origin": "import", "batch_id": "one", "capture_id": str(number)}
    body = compress_page(json.dumps(question).encode())
    return row | {"body": body, "fetched_at": datetime(2025, 1, 1, tzinfo=UTC)}


def test_questions_from_the_api_ship_and_those_without_a_count_of_comments_are_partial(lake, tmp_path):
    questions = [item(10, content_license=None), item(20, comment_count=None), item(30, body=None)]
    lake.append(RAW_PAGES, frame_of(lake.spark, list(map(stored, questions)), RAW_PAGES.schema))
    build = ("build", "--lake", tmp_path / "lake", "--max-quarantined", "1", "--out")

    summary = stackcorpus(*build, tmp_path / "whole")
    (thread,) = threads_in(tmp_path / "whole")
    assert (thread["source"], thread["license_source"]) == ("api", "dates")
    assert thread["comments"][0]["body_markdown"] == "Use `a < b`."
    assert all(reason in summary for reason in ("uncounted-comments", "no-body"))
    assert "1 of an unknown number of comments" in next(tmp_path.glob("whole/quality/held*")).read_text()

    stackcorpus(*build, tmp_path / "all", "--include-partial")
    assert [thread["comments_total"] for thread in threads_in(tmp_path / "all")] == [1, None]
