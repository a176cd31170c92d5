import gzip
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP

import brotlicffi
import pytest
import zstandard

from stackcorpus.archives.pages.files import capture_of, read_page_file
from stackcorpus.archives.pages.mhtml import read_mhtml
from stackcorpus.archives.pages.superseded import superseded_among
from stackcorpus.archives.pages.warc import read_warc
from stackcorpus.captures import page_bytes
from stackcorpus.errors import StackcorpusError
from stackcorpus.pages import parse_page
from support.archives import SITE, not_found, response, served, write_warc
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
        (gzip.compress(PAGE)[:-20], "unreadable-file"),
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
        response("https://example.com]/questions/1", PAGE),
        response(f"https://{SITE}/users/1/sample", PAGE),
        response(URL, status=301),
        response(f"{URL}/slug", PAGE, date="2026-02-03T04:05:06Z"),
        response(f"https://{SITE}/questions/2/slug", not_found("").encode(), status=404),
        response(f"https://{SITE}/questions/3/slug/4", status=404),
        response(f"https://{SITE}/questions/3/images/logo.png", status=404),
        response(f"https://{SITE}/questions/3?page=2", status=404),
        response(f"https://{SITE}/questions/5", CHALLENGE, status=403),
        response(
            f"https://{SITE}/questions/6", b"<html><title>404 Not Found</title>nginx</html>", status=404
        ),
        response(f"https://{SITE}/questions/7", status=410),
    ]
    warc = write_warc(tmp_path / "a.warc.gz", responses, packing)
    page, missing, *refused = from_warc(warc)
    assert (page["url"], page["fetched_at"]) == (URL, datetime(2026, 2, 3, 4, 5, 6, tzinfo=UTC))
    assert (missing["url"], missing["outcome"]) == (f"https://{SITE}/questions/2", "missing")
    assert [(capture["outcome"], capture["problem"]) for capture in refused] == [
        ("unreadable", f"error-page: the site answered with status {status}") for status in (403, 404, 410)
    ]
    assert from_warc(warc, only={5}) == [missing]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (gzip.compress(PAGE), {"Content_Encoding": "gzip"}),
        (brotlicffi.compress(PAGE, quality=1), {"Content_Encoding": "br"}),
        (b"%x\r\n%b\r\n0\r\n\r\n" % (len(PAGE), PAGE), {"Transfer_Encoding": "chunked"}),
        (zstandard.compress(PAGE[:999]) + zstandard.compress(PAGE[999:]), {"Content_Encoding": "zstd"}),
        (PAGE, {"Content_Encoding": "zstd"}),
    ],
    ids=["gzip", "brotli", "chunked", "zstd", "decoded by the archive"],
)
def test_a_response_is_stored_without_its_transport_encoding(tmp_path, body, headers):
    (capture,) = from_warc(write_warc(tmp_path / "a.warc.gz", [response(URL, body, **headers)]))
    assert page_bytes(capture["body"]) == PAGE


@pytest.mark.parametrize(
    ("encoding", "reason"), [("dcb", "unknown-encoding"), ("zstd", "broken-compression")]
)
def test_a_response_that_cannot_be_decoded_says_so(tmp_path, encoding, reason):
    warc = write_warc(tmp_path / "a.warc", [response(URL, b"\xffDCB" * 9, Content_Encoding=encoding)])
    assert from_warc(warc)[0]["problem"].startswith(f"{reason}: ")


def test_a_response_may_follow_early_hints(tmp_path):
    final = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)
    responses = [response(URL, status=103), response(URL, final, 103, Link="</a.css>; rel=preload")]
    (capture,) = from_warc(write_warc(tmp_path / "a.warc", responses))
    assert page_bytes(capture["body"]) == PAGE


@pytest.mark.parametrize(
    "origin", [f"http://{SITE}:80", f"https://www.{SITE}:443", f"HTTPS://{SITE.upper()}"]
)
def test_an_old_archive_may_spell_the_address_otherwise(tmp_path, origin):
    (capture,) = from_warc(write_warc(tmp_path / "a.warc", [response(f"{origin}/questions/1/slug", PAGE)]))
    assert (capture["url"], capture["outcome"]) == (URL, "ok")


def test_a_single_file_save_gives_its_page_and_its_time(tmp_path):
    message = EmailMessage(policy=SMTP)
    message["Date"] = "Fri, 15 Apr 2022 05:20:00 -0000"
    message.set_content(PAGE, "text", "html", cte="quoted-printable", headers=[f"Content-Location: {URL}"])
    message.add_related(b"<html>An advertisement's frame</html>", "text", "html")
    (tmp_path / "a.mhtml").write_bytes(bytes(message))
    capture = capture_of(read_mhtml(str(tmp_path / "a.mhtml")))
    assert capture["fetched_at"] == datetime(2022, 4, 15, 5, 20, tzinfo=UTC)
    assert parse_page(page_bytes(capture["body"])).posts == parse_page(PAGE).posts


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
    ],
    ids=["notice", "title", "merged", "deleted"],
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
        (not_found("https://stackoverflow.com/questions/10/slug"), "missing"),
        (not_found("https://stackoverflow.com/questions/10/images/logo.png"), "unreadable"),
    ],
    ids=["quoted", "deleted answer", "migrated here", "404", "404 below it"],
)
def test_nothing_else_is_a_tombstone(tmp_path, page, outcome):
    assert from_file(tmp_path / "a.html", page.encode())["outcome"] == outcome


def rival(name, time, is_readable=True, origin="import", is_partial=False):
    return {
        "url": URL,
        "capture_id": name,
        "origin": origin,
        "time": time,
        "edited": "",
        "posts": 1,
        "is_readable": is_readable,
        "is_partial": is_partial,
    }


@pytest.mark.parametrize(
    ("rivals", "losers"),
    [
        ([rival("old", 1), rival("new", 2)], ["old"]),
        ([rival("a", 1), rival("b", 1)], ["a"]),
        ([rival("a", 1) | {"edited": "2023"}, rival("b", 1) | {"posts": 9}], ["b"]),
        ([rival("stored twice", 1), rival("stored twice", 1)], []),
        ([rival("good", 1), rival("newer but cut off", 2, False)], []),
        ([rival("good", 1), rival("its cut-off copy", 1, False)], ["its cut-off copy"]),
        ([rival("fetched", 1, origin="fetch"), rival("new", 2)], []),
        ([rival("old", 1), rival("fetched", 2, origin="fetch")], ["old"]),
        ([rival("whole", 1), rival("newer but partial", 2, is_partial=True)], []),
        ([rival("old", 1, is_partial=True), rival("new", 2, is_partial=True)], ["old"]),
        ([rival("reduced by an erasure", 1, False), rival("newer but partial", 2, is_partial=True)], []),
    ],
)
def test_which_capture_gives_way_does_not_depend_on_the_order(rivals, losers):
    assert superseded_among(rivals) == superseded_among(rivals[::-1]) == losers


def test_a_partial_page_stays_where_other_pages_may_complete_it():
    rivals = [rival("old", 1, is_partial=True), rival("new", 2, is_partial=True)]
    assert superseded_among(rivals, has_parts=True) == []
