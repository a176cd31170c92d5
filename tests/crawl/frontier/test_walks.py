"""Walks through a listing that is only a list of ids, newest first."""

import math
import random
from datetime import UTC, datetime

import pytest

from stackcorpus.crawl.frontier.coverage import Coverage
from stackcorpus.crawl.frontier.walks import Walk, WalkWork, listing_request
from stackcorpus.crawl.frontier.work import FROM_CRAWLBASE
from stackcorpus.crawl.summary import coverage_line
from stackcorpus.crawl.transport.transports import status_problem
from support.crawl import HOST


def page_row(ids, request, size=50):
    shown = ids[(request.page_number - 1) * size : request.page_number * size]
    return {
        "url": request.url,
        "outcome": "ok",
        "fetched_at": datetime.now(UTC),
        "listed": [{"question_id": n, "active_at": datetime.fromtimestamp(n, UTC)} for n in shown],
        "stated_total": len(ids),
        "page_count": math.ceil(len(ids) / size),
    }


def walk_through(ids, walk=None, serve=page_row):
    """Every step starts from the last row alone, as after a restart."""
    walk, seen, pages = walk or Walk(HOST, "first"), set(), []
    while requests := (work := WalkWork(walk)).wanted():
        row = serve(ids, requests[0])
        work.record(row)
        walk = Walk.from_json(row["walk"])
        seen |= {question["question_id"] for question in row.get("listed", ())}
        pages.append(requests[0].page_number)
        assert len(pages) < 500
    return walk, seen, pages


@pytest.mark.parametrize("total", [0, 1, 50, 51, 500])
@pytest.mark.parametrize("size", [15, 50])
def test_a_still_listing_is_read_once(total, size):
    ids = list(range(total, 0, -1))
    walk, seen, pages = walk_through(ids, serve=lambda ids, request: page_row(ids, request, size))
    assert (walk.end, seen) == ("complete", set(ids))
    assert pages == list(range(1, max(1, math.ceil(total / size)) + 1))


@pytest.mark.parametrize("seed", range(100))
def test_no_question_that_lasts_is_missed_while_others_come_and_go(seed):
    chance, ids = random.Random(seed), list(range(600, 0, -1))
    newest = [600]

    def serve(ids, request):
        for _ in range(min(len(ids), chance.choice([0, 0, 0, 1, 2, 7]))):
            del ids[chance.randrange(len(ids))]
        for _ in range(chance.choice([0, 0, 1, 3])):
            newest[0] += 1
            ids.insert(0, newest[0])
        return page_row(ids, request)

    walk, seen, _ = walk_through(ids, serve=serve)
    assert walk.end == "complete"
    assert {n for n in ids if n <= 600} <= seen


@pytest.mark.parametrize("seed", range(100))
def test_pages_in_flight_together_miss_no_question_in_whatever_order_they_are_served(seed):
    chance, ids = random.Random(seed), list(range(1500, 0, -1))
    work, replayed = (WalkWork(Walk(HOST, "first"), slots=160) for _ in range(2))
    seen, flying, most = set(), {}, 0
    changes = ["delete"] if seed % 2 else ["add"]  # One of each between two pages would leave no trace.
    while flying := flying | {request.url: request for request in work.wanted()}:
        most = max(most, len(flying))
        change = chance.choice([None] * 9 + changes)
        if change == "delete":
            del ids[chance.randrange(len(ids))]
        elif change == "add":
            ids.insert(0, ids[0] + 1)
        request = flying.pop(chance.choice(sorted(flying)))
        row = page_row(ids, request) | {"page_number": request.page_number}
        work.record(row)
        replayed.record(dict(row))
        seen |= {question["question_id"] for question in row["listed"]}
    assert work.walk.end == "complete"
    assert most >= 8
    assert {n for n in ids if n <= 1500} <= seen
    assert replayed.walk == work.walk


def test_a_long_pause_with_many_deletions_steps_back_far_enough():
    ids = list(range(1000, 0, -1))

    def serve(ids, request):
        if request.page_number == 10 and len(ids) == 1000:
            del ids[:170]
        return page_row(ids, request)

    assert set(ids) <= walk_through(ids, serve=serve)[1]


@pytest.mark.parametrize("beyond", ["empty", "404", "repeated", "no-link"])
def test_every_kind_of_cap_is_noticed(beyond):
    def serve(ids, request):
        row = page_row(ids, request)
        if beyond == "no-link":
            return row | {"page_count": 2}
        if request.page_number <= 2:
            return row
        if beyond == "404":
            return {"url": request.url, "outcome": "gone"}
        last = page_row(ids, listing_request(Walk(HOST, "first", page=2)))
        return row | {"listed": last["listed"] if beyond == "repeated" else []}

    walk, seen, _ = walk_through(list(range(101, 0, -1)) + [0] * 60, serve=serve)
    assert (walk.end, len(seen)) == ("capped", 100)


@pytest.mark.parametrize("pages", [2, 3])
def test_without_a_total_a_promised_page_that_is_missing_is_a_cap(pages):
    def serve(ids, request):
        if request.page_number > pages:
            return {"url": request.url, "outcome": "gone"}
        return page_row(ids, request) | {"stated_total": None}

    walk = walk_through(list(range(150, 0, -1)), serve=serve)[0]
    assert walk.end == ("capped" if pages == 2 else "complete")
    assert ("SHORTFALL" in coverage_line(Coverage(HOST, {"first": walk}))) == (pages == 2)


@pytest.mark.parametrize(("stated", "end"), [(20_020, "complete"), (20_500, "capped")])
def test_a_large_listings_total_may_be_a_little_off(stated, end):
    ids = list(range(20_010, 0, -1))
    walk = walk_through(ids, serve=lambda ids, request: page_row(ids, request) | {"stated_total": stated})[0]
    assert walk.end == end


@pytest.mark.parametrize(
    ("problem", "end"),
    [
        (status_problem(500, "the site answered"), "capped"),
        (status_problem(503, FROM_CRAWLBASE), None),
        ("connection: down", None),
        ("unexpected: KeyError", None),
    ],
)
def test_a_page_that_fails_in_two_runs_is_a_cap_unless_the_network_was_down(problem, end):
    walk, ends = Walk(HOST, "first", page=7), []
    for _ in range(2):
        WalkWork(walk).record({"url": listing_request(walk).url, "outcome": "failed", "problem": problem})
        ends.append(walk.end)
    assert ends == [None, end]


@pytest.mark.parametrize("walk", [Walk(HOST, "active", since=425), Walk(HOST, "head", down_to_id=425)])
def test_a_partial_walk_ends_where_the_known_ground_begins(walk):
    walk, _, pages = walk_through(list(range(500, 0, -1)), walk)
    assert (walk.end, pages) == ("complete", [1, 2])


def test_a_tag_stays_text_in_the_address():
    address = listing_request(Walk(HOST, "tag", "c#/../?x")).address
    assert address == f"https://{HOST}/questions/tagged/c%23%2F..%2F%3Fx?tab=newest&pagesize=50&page=1"


@pytest.mark.parametrize("problem", ["timeout: x", "straggler: x", "crawl-failed: x", "server-error: x"])
def test_each_run_tries_once_more_the_page_whose_failures_made_a_cap(problem):
    ids = list(range(500, 0, -1))

    def fail(request):
        return {"url": request.url, "outcome": "failed", "problem": problem}

    def next_run(walk):
        Coverage.of(HOST, [walk]).reopen_doubtful_caps()
        return WalkWork(walk, slots=100)

    walk = Walk(HOST, "first")
    WalkWork(walk).record(page_row(ids, listing_request(walk)))
    for _ in range(2):
        next_run(walk).record(fail(listing_request(walk)))
    assert walk.end == "capped"

    work = next_run(walk)
    [request] = work.wanted()
    row = fail(request) | {"retry_at": datetime.now(UTC)}
    work.record(row)
    assert (row["outcome"], walk.end, work.wanted()) == ("gone", "capped", [])

    walk, _, pages = walk_through(ids, next_run(Walk.from_json(row["walk"])).walk)
    assert (walk.end, pages) == ("complete", list(range(2, 11)))


def test_a_cap_that_the_site_showed_is_not_tried_again():
    walk = Walk(HOST, "first", page=7, end="capped")
    Coverage.of(HOST, [walk]).reopen_doubtful_caps()
    assert walk.end == "capped"
