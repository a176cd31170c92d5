import json
from dataclasses import replace

import pytest

from stackcorpus.cli import main
from stackcorpus.demo.content import LONG_THREAD
from stackcorpus.demo.model import Comment, Post, User
from stackcorpus.pages import read_api_question
from stackcorpus.review.comparison import compare_thread
from stackcorpus.review.sample import Sample
from support import rows
from support.api_items import item
from support.browser import chromium
from support.commands import stackcorpus
from support.reports import offline_page
from support.review import HOSTILE, SITE, WITH_FORGOTTEN, review_lake, review_network
from support.standin import StandIn

LATER, EARLIER = "2030-01-01T00:00:00Z", "2009-01-01T00:00:00Z"
VECTOR = "https://stackoverflow.com/questions/900000100"
NEWCOMER = User(77, "Sample Newcomer")


@pytest.fixture(scope="module")
def compared(spark, tmp_path_factory):
    """The site has moved on since the dumps, and also contradicts them."""
    network = review_network()
    site = network.sites["stackoverflow.com"]
    vector = site.threads[900000100]
    vector.body, vector.edited = "<p>Edited.</p>", LATER
    vector.comments.append(Comment(id=1, text="New.", author=NEWCOMER, created=LATER))
    vector.answers.append(Post(id=2, body="<p>Old.</p>", author=NEWCOMER, created=EARLIER))
    vector.answers[0].body += "<p>Never edited, and yet more.</p>"
    del site.threads[900000200]
    del network.sites[SITE].threads[HOSTILE]  # The stand-in does not make a link of its comment's address.
    out = tmp_path_factory.mktemp("against-api") / "out"
    lake = review_lake(spark, tmp_path_factory, assembled=False)
    with StandIn(network) as server:
        api = ("--endpoint", server.endpoint, "--api-key", server.api_key, "--consent", "a sample agreement")
        printed = stackcorpus("sample", "--lake", lake.location, "--out", out, "--against-api", *api)
    findings = json.loads((out / "sample.json").read_text())["against_api"]
    states = {link: {part: f["state"] for part, f in found.items()} for link, found in findings.items()}
    return out, server, printed, states


def test_what_changed_since_is_told_from_what_differs(compared):
    *_, states = compared
    assert states[VECTOR] == {
        "text": "changed",
        "author": "agrees",
        "licence": "agrees",
        "answers": "differs",
        "comments": "changed",
    }
    assert states["https://stackoverflow.com/questions/900000200"] == {"post": "changed"}
    assert {link for link, found in states.items() if "differs" in found.values()} == {
        VECTOR,
        "https://stackoverflow.com/a/900000101",
    }
    assert set(states["https://{}/questions/{}".format(*LONG_THREAD)].values()) == {"agrees"}


def test_it_takes_a_request_a_site_and_leaks_neither_the_key_nor_what_was_forgotten(compared):
    out, server, printed, states = compared
    assert len(server.requests) == 1 + 3
    forgotten = states[f"https://{SITE}/questions/{WITH_FORGOTTEN}"]
    assert (forgotten["text"], forgotten["answers"]) == ("not-compared", "not-compared")
    everything = printed.encode() + b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert not any(word.encode() in everything for word in (server.api_key, "Leaver", "regretted", "5004"))


def test_the_report_leads_to_each_difference(compared):
    out, _, printed, states = compared
    counts = json.loads((out / "manifest.json").read_text())["against_api"]
    assert (counts["differs"], sum(counts.values())) == (2, len(states))
    assert "against the API: 2 differ," in printed
    with chromium() as browser, offline_page(browser, out / "review.html", 1024) as page:
        assert page.locator("#against-api data").all_inner_texts() == [f"{n:,}" for n in counts.values()]
        assert page.locator(".findings").count() == page.locator("article").count()
        page.locator("#against-api li a").last.click()
        findings = page.inner_text('[id="stackoverflow.com-answer-900000101"] .findings')
        assert "Text: differs (the API's text goes on after ours ends)" in findings


def test_without_consent_nothing_is_asked(tmp_path, capsys):
    (tmp_path / "lake" / "raw_pages").mkdir(parents=True)
    with StandIn(review_network()) as server, pytest.raises(SystemExit, match="2"):
        where = [
            "--lake",
            str(tmp_path / "lake"),
            "--out",
            str(tmp_path / "out"),
            "--endpoint",
            server.endpoint,
        ]
        main(["sample", "--against-api", *where])
    assert "--consent" in capsys.readouterr().err
    assert server.requests == []


def finding(part, ours=None, **theirs):
    """Of a question that the API gives just as it ships, but for these changes."""
    shipped = {"body_markdown": "Is it [safe](https://a.example/)?", "snapshot_date": "2021-01-01T00:00:00Z"}
    source = rows.question(**{"author_name": "Zoë"} | shipped | (ours or {}))
    thread = rows.assemble_thread([source])
    live = read_api_question(
        item(1, title="How?", body='Is it <a href="https://a.example/">safe</a>?')
    ).posts[0]
    sample = Sample([], [], {(rows.SITE, False, 1): [source]}, {}, None)
    return compare_thread(sample, thread, [replace(live, **theirs)], ())[thread["link"]][part]


@pytest.mark.parametrize(
    ("part", "ours", "theirs", "state"),
    [
        *((part, {}, {}, "agrees") for part in ("text", "author", "licence", "answers", "comments")),
        ("text", {}, {"title": "Why?"}, "differs"),
        ("text", {"erasure": "mentions"}, {}, "not-compared"),
        ("text", {}, {"body": "Is it bad?", "last_edit_date": "2020-12-31T00:00:00Z"}, "differs"),
        ("text", {}, {"body": "Is it bad?", "last_edit_date": LATER}, "changed"),
        ("text", {}, {"body": 'Is it <a href="https://b.example/">safe</a>?'}, "changed"),
        ("licence", {}, {"stated_license": "CC BY-SA 3.0"}, "differs"),
        ("licence", {}, {"stated_license": "CC BY-SA 3.0", "last_edit_date": LATER}, "changed"),
        ("licence", {}, {"stated_license": None}, "not-compared"),
        ("author", {}, {"user_id": 8}, "differs"),
        ("author", {"user_id": None}, {}, "differs"),
        ("author", {}, {"author_name": "Renamed"}, "changed"),
        ("author", {}, {"user_id": None}, "changed"),
        ("author", {"author_name": None}, {}, "agrees"),
        ("author", {"author_name": None, "user_id": None}, {}, "not-compared"),
    ],
)
def test_each_finding(part, ours, theirs, state):
    assert finding(part, ours, **theirs).state == state


def test_a_difference_in_the_text_quotes_only_our_words():
    assert finding("text", body="Is this a secret?").note == "from “it safe?”"
