"""Threads on a site that changes while it is read."""

import pytest

from stackcorpus.crawl.frontier.threads import MAX_TRIES, ThreadWork
from stackcorpus.demo.model import Network
from stackcorpus.demo.website import Reply
from support.crawl import HOST, pages_of, run_task, verdicts_of
from support.standin import StandIn
from support.synthetic import synthetic_site

BOTH_WAYS = pytest.mark.parametrize("via", ["crawlbase", "direct"])


@pytest.fixture
def site():
    return synthetic_site(3, long_every=1)


def heads(rows):
    return [row for row in rows if row["kind"] == "question"]


def test_parts_carry_the_capture_that_they_were_fetched_for(site):
    with StandIn(Network(site)) as server:
        _, head, *parts = run_task(server, [1])
    assert {part["kind"] for part in parts} == {"answers", "comments"}
    assert {(part["generation"], part["question_id"]) for part in parts} == {(head["capture_id"], 1)}
    assert [row.get("verdict") for row in (head, *parts)] == [None] * len(parts) + ["whole"]


def test_an_answer_that_moves_between_pages_makes_a_second_edition(site):
    thread = site.threads[1]
    unlucky = thread.answers[0]

    def delete_an_early_answer(request):
        if "page=2" in request.url and unlucky in thread.answers:
            thread.answers.remove(unlucky)

    with StandIn(Network(site), on_request=delete_an_early_answer) as server:
        rows = run_task(server, [1])
    assert [head["edition"] for head in heads(rows)] == [1, 2]
    assert verdicts_of(rows) == {1: "whole"}
    last = rows[rows.index(heads(rows)[-1]) :]
    found = {answer for row in last if row["kind"] != "comments" for answer in row["found_ids"]}
    assert found == {answer.id for answer in thread.answers}


def test_a_thread_that_never_holds_still_is_fetched_a_bounded_number_of_times(site):
    thread = site.threads[1]
    post = next(post for post in thread.posts if len(post.comments) > 5)

    def add_a_comment(request):
        if request.url.endswith(f"/posts/{post.id}/comments"):
            newest = post.comments[-1]
            post.comments.append(type(newest)(**vars(newest) | {"id": newest.id + 10_000}))

    with StandIn(Network(site), on_request=add_a_comment) as server:
        rows = run_task(server, [1])
    assert len(heads(rows)) == MAX_TRIES
    assert verdicts_of(rows) == {1: "disagrees"}


def test_a_thread_deleted_halfway_ends_as_missing(site):
    def delete(request):
        if "page=2" in request.url:
            site.threads.pop(1, None)

    with StandIn(Network(site), on_request=delete) as server:
        rows = run_task(server, [1])
    assert [head["outcome"] for head in heads(rows)] == ["ok", "missing"]
    assert verdicts_of(rows) == {}


@pytest.mark.parametrize(("via", "verdict"), [("crawlbase", 200), ("crawlbase", 404), ("direct", 200)])
def test_the_sites_own_404_is_not_retried_and_makes_no_tombstone_at_once(site, via, verdict):
    with StandIn(Network(site), missing_verdict=verdict) as server:
        rows = run_task(server, [99_999], via=via)
    assert [row["outcome"] for row in heads(rows)] == ["missing"]
    assert len(server.page_urls) == 1


@BOTH_WAYS
def test_an_unanswered_duplicate_is_filed_under_its_own_id(site, via):
    thread = site.threads[1]
    thread.answers, thread.accepted_id = [], None
    thread.closed, thread.duplicate_of = "2020-01-01T00:00:00Z", max(site.threads)
    with StandIn(Network(site)) as server:
        assert verdicts_of(run_task(server, [1], via=via)) == {1: "whole"}


@BOTH_WAYS
@pytest.mark.parametrize("redirects", [True, False])
@pytest.mark.parametrize("move", ["merged", "migrated"])
def test_a_moved_question_is_gone_and_its_target_is_not_filed_under_it(site, via, redirects, move):
    other = synthetic_site(2, "math.stackexchange.com")
    if move == "merged":
        site.threads[1].merged_into = max(site.threads)
    else:
        site.threads[1].migrated_to = (other.host, 1)
    with StandIn(Network(site, other)) as server:
        if redirects:
            get = server.website.get
            server.website.get = lambda url: get(url.replace("noredirect=1&", ""))
        rows = run_task(server, [1], via=via, site=[HOST])
    outcome = "missing" if redirects else "gone"
    assert [(row["outcome"], row["problem"].split(":")[0]) for row in heads(rows)] == [(outcome, move)]
    assert not pages_of(rows)
    assert all(url.startswith(f"https://{HOST}/questions/1") for url in server.page_urls)


def test_a_later_run_needs_only_the_parts_that_are_missing(site):
    with StandIn(Network(site)) as server:
        whole = pages_of(run_task(server, [1]))
        begun = run_task(server, [1], allowance=2, concurrency=1)
    work = ThreadWork(HOST, 1)
    work.record(heads(begun)[0])
    assert f"https://{HOST}/questions/1?page=2" in {request.url for request in work.wanted()}
    assert {request.url for request in work.wanted()} <= whole.keys() - pages_of(begun).keys()


@pytest.mark.parametrize(
    ("location", "asked"),
    [
        ("https://elsewhere.example/questions/1/x", []),
        ("/users/login?returnurl=%2Fquestions%2F1", []),
        (
            "/questions/1/..%2F..%2Fsearch?q=x",
            ["/questions/1/--%2F--%2Fsearch?noredirect=1&answertab=createdasc"],
        ),
    ],
)
def test_a_redirect_can_choose_the_slug_and_nothing_else(site, location, asked):
    with StandIn(Network(site)) as server:
        get = server.website.get
        server.website.get = lambda url: (
            Reply(302, headers={"Location": location}) if "/1" in url else get(url)
        )
        rows = run_task(server, [1], via="direct", max_attempts=1)
    assert [row["outcome"] for row in heads(rows)] == ["failed"]
    assert set(server.page_urls[1:]) == {f"https://{HOST}{path}" for path in asked}
