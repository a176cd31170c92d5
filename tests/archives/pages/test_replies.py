import bz2
import gzip
import json
import lzma
from datetime import UTC, datetime

import pytest
import zstandard

from stackcorpus.archives.discovery import find_inputs
from stackcorpus.archives.pages import replies
from stackcorpus.archives.pages.files import capture_of
from stackcorpus.captures import page_bytes
from stackcorpus.errors import StackcorpusError
from support.api_items import SITE, item
from support.commands import stackcorpus, threads_in

ITEMS = [item(10), item(20)]
WRAPPED = json.dumps({"items": ITEMS, "has_more": False}, ensure_ascii=False)
LINES = "".join(f"{json.dumps(each)}\r\n\r\n" for each in ITEMS)


def captures(path, content, site=None):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    (location,) = find_inputs([str(path)]).pages
    return [capture_of(found) for found in replies.read_replies(location, site)]


def reasons(found):
    return [capture.get("problem", "ok").partition(":")[0] for capture in found]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", WRAPPED),
        ("a.JSON", json.dumps(ITEMS, indent=1)),
        ("a.json", WRAPPED.encode("utf-8-sig")),
        ("a.json", json.dumps(ITEMS, indent=1, ensure_ascii=False).encode("utf-16")),
        ("a.jsonl", LINES),
        ("a.json", LINES),
        ("a.ndjson", f"\n{LINES}"),
        ("a.json", f"\n{LINES}"),
        ("a.json", "[\n{}\n,\n{}\n]".format(*map(json.dumps, ITEMS))),
        ("a.jsonl", f'{WRAPPED}\n{{"has_more": false}}\n{{"items": []}}'),
        ("a.json", gzip.compress(WRAPPED.encode())),
        ("a.jsonl.bz2", bz2.compress(LINES.encode())),
        ("a.jsonl.xz", lzma.compress(LINES.encode())),
        ("a.jsonl.zst", zstandard.compress(LINES.encode())),
    ],
    ids=range(14),
)
def test_each_question_is_a_page_however_the_reply_was_saved(tmp_path, name, content):
    found = captures(tmp_path / name, content)
    assert [capture["url"] for capture in found] == [f"https://{SITE}/questions/{n}" for n in (10, 20)]
    assert [json.loads(page_bytes(capture["body"])) for capture in found] == ITEMS


def test_a_reply_is_as_new_as_the_newest_thing_that_has_happened_in_it(tmp_path):
    commented = item(20, bounty_closes_date=1_800_000_000)
    commented["comments"][0]["creation_date"] = 1_700_000_000
    found = captures(tmp_path / "a.json", json.dumps({"items": [item(10), commented]}))
    assert {capture["fetched_at"] for capture in found} == {datetime.fromtimestamp(1_700_000_000, UTC)}


def test_each_question_of_a_bare_list_has_its_own_date(tmp_path):
    found = captures(tmp_path / "a.json", json.dumps([item(10, last_edit_date=1_700_000_000), item(10)]))
    assert [capture["fetched_at"].timestamp() for capture in found] == [1_700_000_000, 1_600_000_000]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (json.dumps([item(10, body=None, link=None), item(20), 5]), ["no-body", "ok", "unsupported-markup"]),
        ('{"error_id": 502, "error_name": "throttle_violation"}', ["api-error"]),
        (WRAPPED[:-40], ["broken-json"]),
        (LINES[:-40], ["ok", "broken-json"]),
        (json.dumps(ITEMS, indent=0)[:-40], ["broken-json"]),
        (gzip.compress(WRAPPED.encode())[:-20], ["unreadable-file"]),
        (WRAPPED.encode("utf-16")[:-5], ["unreadable-file"]),
        (LINES.encode("utf-32")[:-41], ["ok", "unreadable-file"]),
        (WRAPPED.encode("cp1252"), ["bad-encoding"] * 2),
        (json.dumps([item(10, owner={"display_name": "a\ud83d"})]), ["ok"]),
        (json.dumps([item(10, migrated_to={"question_id": 3})]), ["migrated"]),
    ],
    ids=range(11),
)
def test_what_gives_no_thread_has_a_reason(tmp_path, content, expected):
    assert reasons(captures(tmp_path / "a.json", content)) == expected


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("limit", [len(LINES) - 100, 2**20])
def test_damaged_first_lines_cost_only_themselves(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(replies, "MAX_REPLY_BYTES", limit)
    found = captures(tmp_path / name, f'\n{{"items": [\njunk\n{LINES}junk')
    assert reasons(found) == ["broken-json", "broken-json", "ok", "ok", "broken-json"]
    assert found[-1]["url"].startswith("line:8 in ")


def test_a_saved_reply_that_names_no_author_is_refused(tmp_path):
    content = json.dumps([item(owner=None, answers=None, comments=None)]).encode()
    assert reasons(captures(tmp_path / "a.json", content)) == ["missing-field"]


def test_the_site_option_names_only_questions_without_a_link(tmp_path):
    content = json.dumps([item(10), item(20, link=None)])
    assert "--site" in captures(tmp_path / "a.json", content)[1]["problem"]
    found = captures(tmp_path / "a.json", content, "superuser.com")
    assert [capture["site"] for capture in found] == [SITE, "superuser.com"]


def test_only_a_file_of_lines_may_be_of_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "MAX_REPLY_BYTES", len(LINES) - 100)
    assert reasons(captures(tmp_path / "a.jsonl", LINES)) == ["ok", "ok"]
    with pytest.raises(StackcorpusError, match="on each line"):
        captures(tmp_path / "a.json", WRAPPED)


@pytest.mark.slow
def test_real_replies_ship_their_whole_threads(spark, real_data, tmp_path):
    files = [real_data / "api" / f"nested-{name}.json.gz" for name in ("stackoverflow-2025", "emacs-2014")]
    command = ("import", "--lake", tmp_path / "lake", *files)
    assert "330 question pages" in stackcorpus(*command)
    assert "0 new" in stackcorpus(*command)
    print(stackcorpus("build", "--lake", tmp_path / "lake", "--out", tmp_path / "out"))
    sites = [thread["site"] for thread in threads_in(tmp_path / "out")]
    assert (sites.count("stackoverflow.com"), sites.count("emacs.stackexchange.com")) == (294, 30)
