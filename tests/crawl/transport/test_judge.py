import gzip

import pytest

from stackcorpus.captures import page_bytes
from stackcorpus.crawl.frontier.threads import ThreadWork, page_request
from stackcorpus.crawl.frontier.walks import Walk, listing_request
from stackcorpus.crawl.transport.judge import judge
from stackcorpus.crawl.transport.transports import Reply
from stackcorpus.demo.model import Network
from support.crawl import HOST
from support.standin import GATEWAY_404
from support.synthetic import synthetic_site
from support.website import FullWebsite

QUESTION = page_request(HOST, 1)
PAGE = FullWebsite(Network(synthetic_site(1))).get(f"https://{HOST}/questions/1/sample-question-1").body
NOT_FOUND = FullWebsite(Network(synthetic_site(1))).get(f"https://{HOST}/questions/77").body


def test_a_page_in_unknown_markup_is_kept_for_a_later_parser():
    redesigned = PAGE.replace(b"js-post-body", b"prose-2030")
    row = judge(QUESTION, Reply(200, redesigned))
    assert page_bytes(row["body"]) == redesigned
    row |= {"url": QUESTION.url, "kind": "question", "capture_id": "a"}
    ThreadWork(HOST, 1).record(row)
    assert row["verdict"] == "unreadable"


@pytest.mark.parametrize(
    "body", [b"", b"ok", b"<html><head><title>Shop</title></head><body>Hello</body></html>", PAGE[:-500]]
)
def test_anything_else_under_200_is_a_failure(body):
    assert judge(QUESTION, Reply(200, body))["outcome"] == "failed"


@pytest.mark.parametrize("landed", [page_request(HOST, 77).address, None])
def test_another_questions_page_without_a_redirect_is_no_tombstone(landed):
    assert judge(page_request(HOST, 77), Reply(200, PAGE, landed))["problem"].startswith("wrong-page")


@pytest.mark.parametrize(
    "asked", [QUESTION, page_request(HOST, 1, 2), listing_request(Walk(HOST, "first", page=9))]
)
@pytest.mark.parametrize(
    ("status", "body"),
    [(404, b""), (410, b"Gone"), (404, GATEWAY_404), (200, GATEWAY_404), (451, b""), (451, NOT_FOUND)],
)
def test_only_the_sites_own_not_found_page_says_that_a_page_is_not_there(asked, status, body):
    assert judge(asked, Reply(status, body))["outcome"] == "failed"


@pytest.mark.parametrize("landed", [f"https://{HOST}/users/login", "https://example.com/questions/1"])
def test_a_redirect_to_no_question_is_no_tombstone(landed):
    assert judge(QUESTION, Reply(302, landed=landed))["outcome"] == "failed"


def test_a_site_without_a_listing_is_not_an_empty_site():
    assert judge(listing_request(Walk(HOST, "first")), Reply(404, NOT_FOUND))["problem"].startswith(
        "no-listing"
    )
    assert judge(listing_request(Walk(HOST, "first", page=9)), Reply(404, NOT_FOUND))["outcome"] == "gone"


def test_real_pages_are_accepted_as_themselves(real_data):
    paths = sorted((real_data / "pages" / "question").iterdir())
    assert paths
    for path in paths:
        site, number = path.name.split("-")[:2]
        row = judge(page_request(site, int(number)), Reply(200, gzip.decompress(path.read_bytes())))
        assert (row["outcome"], row["found_ids"] is not None) == ("ok", True), path.name


@pytest.mark.parametrize("status", [200, 403, 404])
def test_real_obstacles_are_failures_under_any_status(real_data, status):
    pages = [gzip.decompress(path.read_bytes()) for path in (real_data / "pages" / "failure").iterdir()]
    rows = [judge(QUESTION, Reply(status, page)) for page in pages]
    assert {row["outcome"] for row in rows} == {"failed"}
    assert {"challenge", "maintenance", "rate-limited"} <= {row["problem"].split(":")[0] for row in rows}


def test_a_real_listing_gives_its_total_and_questions(real_data):
    page = gzip.decompress(
        (real_data / "pages/listing/stackoverflow.com-questions-2026.html.gz").read_bytes()
    )
    row = judge(listing_request(Walk("stackoverflow.com", "first")), Reply(200, page))
    assert len(row["listed"]) == 15
    assert -(-row["stated_total"] // 15) == row["page_count"] == 1_611_287


def test_a_refused_page_number_ends_a_listing():
    assert judge(listing_request(Walk(HOST, "first", page=9)), Reply(400))["outcome"] == "gone"
    assert judge(listing_request(Walk(HOST, "first")), Reply(400))["outcome"] == "failed"


@pytest.mark.parametrize(("tab", "outcome"), [("active", "ok"), ("newest", "failed")])
def test_a_refresh_accepts_only_a_listing_by_activity(tab, outcome):
    page = FullWebsite(Network(synthetic_site(20))).get(f"https://{HOST}/questions?tab={tab}").body
    assert judge(listing_request(Walk(HOST, "active")), Reply(200, page))["outcome"] == outcome


def test_a_tag_may_come_back_in_another_spelling():
    landed = f"https://{HOST}/questions/tagged/c++"
    page = FullWebsite(Network(synthetic_site(1))).get(landed).body
    assert judge(listing_request(Walk(HOST, "tag", "c++")), Reply(200, page, landed))["outcome"] == "ok"


@pytest.mark.parametrize("page", [1, 300])
@pytest.mark.parametrize("tag", [None, "eggs"])
@pytest.mark.parametrize(("status", "body"), [(302, b""), (500, b"<html><body>Oops!</body></html>")])
def test_a_listing_that_redirects_to_an_error_is_retried(page, tag, status, body):
    asked = listing_request(Walk(HOST, "tag" if tag else "first", tag, page=page))
    row = judge(asked, Reply(status, body, f"https://{HOST}/error?aspxerrorpath=/questions"))
    assert row == {"outcome": "failed", "problem": "redirected: off the listing"}


def test_a_tag_that_redirects_to_another_has_no_listing():
    reply = Reply(302, landed=f"https://{HOST}/questions/tagged/eggs")
    assert judge(listing_request(Walk(HOST, "tag", "egg")), reply)["outcome"] == "gone"
