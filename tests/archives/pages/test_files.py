import gzip
from datetime import UTC, datetime

import brotlicffi
import pytest

from stackcorpus.archives.pages.files import capture_of, read_page_file
from stackcorpus.archives.pages.superseded import superseded_among
from stackcorpus.archives.pages.warc import read_warc
from stackcorpus.captures import page_bytes
from stackcorpus.errors import StackcorpusError
from support.archives import SITE, response, served, write_warc
from support.pages import answer, notice, question_page
from support.synthetic import synthetic_site

URL = f"https://{SITE}/questions/1"
PAGE = served(synthetic_site(1), "/questions/1")
CHALLENGE = (
    b"<html><head><title>Just a moment...</title></head><body><script>_cf_chl_opt</script></body></html>"
)


def from_file(path, content):
    path.write_bytes(content)
    return capture_of(read_page_file(str(path)))


def from_warc(path, only=None):
    return [capture_of(found) for _, found in read_warc(str(path), only)]


def test_a_page_says_what_it_is_whatever_its_file_is_called(tmp_path):
    files = {
        "a.html": PAGE,
        "b.html.gz": gzip.compress(PAGE),
        "c.html.gz": PAGE,
        "d.htm": gzip.compress(PAGE),
    }
    capture, *others = (from_file(tmp_path / name, content) for name, content in files.items())
    assert others == [capture] * 3
    assert (capture["url"], capture["question_id"], capture["outcome"]) == (URL, 1, "ok")
    assert capture["fetched_at"] == datetime.fromtimestamp(1_780_000_000, UTC)
    assert page_bytes(capture["body"]) == PAGE


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (CHALLENGE, "challenge"),
        (b"", "empty"),
        (gzip.compress(PAGE)[:-20], "broken-gzip"),
        (gzip.compress(b" " * 40 * 2**20, 1), "too-large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_page_is_kept_under_its_own_name_with_the_reason(tmp_path, content, reason):
    capture = from_file(tmp_path / "page.html", content)
    assert (capture["url"], capture["outcome"]) == (str(tmp_path / "page.html"), "unreadable")
    assert capture["problem"].startswith(f"{reason}: ")


@pytest.mark.parametrize("packing", ["records", "file", "none"])
def test_a_warc_gives_only_what_tells_of_threads(tmp_path, packing):
    responses = [
        response("https://example.com/questions/1", PAGE),
        response(f"https://{SITE}/users/1/sample", PAGE),
        response(URL, status=301),
        response(f"{URL}/slug", PAGE, date="2026-02-03T04:05:06Z"),
        response(f"https://{SITE}/questions/2/slug", status=404),
        response(f"https://{SITE}/questions/3/slug/4", status=404),
        response(f"https://{SITE}/questions/3/images/logo.png", status=404),
        response(f"https://{SITE}/questions/3?page=2", status=404),
        response(f"https://{SITE}/questions/5", CHALLENGE, status=403),
    ]
    warc = write_warc(tmp_path / "a.warc.gz", responses, packing)
    page, gone, refused = from_warc(warc)
    assert (page["url"], page["fetched_at"]) == (URL, datetime(2026, 2, 3, 4, 5, 6, tzinfo=UTC))
    assert (gone["url"], gone["kind"], gone["outcome"]) == (f"https://{SITE}/questions/2", "question", "gone")
    assert (refused["outcome"], refused["problem"]) == (
        "unreadable",
        "error-page: the site answered with status 403",
    )
    assert from_warc(warc, only={5}) == [gone]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (gzip.compress(PAGE), {"Content_Encoding": "gzip"}),
        (brotlicffi.compress(PAGE, quality=1), {"Content_Encoding": "br"}),
        (b"%x\r\n%b\r\n0\r\n\r\n" % (len(PAGE), PAGE), {"Transfer_Encoding": "chunked"}),
    ],
    ids=["gzip", "brotli", "chunked"],
)
def test_a_response_is_stored_without_its_transport_encoding(tmp_path, body, headers):
    (capture,) = from_warc(write_warc(tmp_path / "a.warc.gz", [response(URL, body, **headers)]))
    assert page_bytes(capture["body"]) == PAGE


@pytest.mark.parametrize("packing", ["records", "file", "none"])
def test_a_warc_that_is_cut_off_inside_a_record_is_an_error(tmp_path, packing):
    warc = write_warc(tmp_path / "a.warc", [response(URL, PAGE)], packing)
    whole = warc.read_bytes()
    last_record = max(whole.rfind(b"WARC/1.0"), whole.rfind(b"\x1f\x8b\x08"))
    for end in [0, *range(last_record + 3, last_record + 600, 7), len(whole) - 10]:
        warc.write_bytes(whole[:end])
        with pytest.raises(StackcorpusError, match="is cut off or damaged"):
            from_warc(warc)


ELSEWHERE = '<a href="https://superuser.com/questions/77/s">another question</a>'
QUOTED = "<p><b>This question was migrated to</b> or merged with [migrated] class=deleted-answer</p>"


def not_found(address):
    head = f'<title>Page not found - Stack Overflow</title><meta property="og:url" content="{address}">'
    return f"<!DOCTYPE html><html><head>{head}</head><body><h1>Page not found</h1></body></html>"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (question_page(after=notice(f"This question was migrated to {ELSEWHERE}.")), "migrated"),
        (question_page(suffix=" [migrated]"), "migrated"),
        (
            question_page(after=notice(f"<b>Locked</b>. This question was merged with {ELSEWHERE}.")),
            "merged",
        ),
        (question_page().replace('class="question"', 'class="question deleted-answer"'), "not-found"),
        (not_found("https://stackoverflow.com/questions/10/slug"), "not-found"),
    ],
    ids=["notice", "title", "merged", "deleted", "404"],
)
def test_a_page_of_a_moved_or_deleted_question_is_a_tombstone(tmp_path, page, reason, encoding):
    capture = from_file(tmp_path / "a.html", page.encode(encoding))
    assert (capture["outcome"], capture["kind"], capture["question_id"]) == ("gone", "question", 10)
    assert capture["problem"].startswith(f"{reason}: ")


@pytest.mark.parametrize(
    ("page", "outcome"),
    [
        (question_page(answer(20, body=QUOTED), body=QUOTED), "ok"),
        (question_page(answer(20, marks="deleted-answer")), "ok"),
        (question_page(after=notice(f"This question was migrated from {ELSEWHERE}.")), "ok"),
        (not_found("https://stackoverflow.com/questions/10/images/logo.png"), "unreadable"),
    ],
    ids=["quoted", "deleted answer", "migrated here", "404 below it"],
)
def test_nothing_else_is_a_tombstone(tmp_path, page, outcome):
    assert from_file(tmp_path / "a.html", page.encode())["outcome"] == outcome


def rival(name, time, is_readable=True, origin="import"):
    return {
        "url": URL,
        "capture_id": name,
        "origin": origin,
        "time": time,
        "posts": 1,
        "is_readable": is_readable,
    }


@pytest.mark.parametrize(
    ("rivals", "losers"),
    [
        ([rival("old", 1), rival("new", 2)], ["old"]),
        ([rival("a", 1), rival("b", 1)], ["a"]),
        ([rival("stored twice", 1), rival("stored twice", 1)], []),
        ([rival("good", 1), rival("newer but cut off", 2, False)], []),
        ([rival("good", 1), rival("its cut-off copy", 1, False)], ["its cut-off copy"]),
        ([rival("fetched", 1, origin="fetch"), rival("new", 2)], []),
        ([rival("old", 1), rival("fetched", 2, origin="fetch")], ["old"]),
    ],
)
def test_which_capture_gives_way_does_not_depend_on_the_order(rivals, losers):
    assert superseded_among(rivals) == superseded_among(rivals[::-1]) == losers
