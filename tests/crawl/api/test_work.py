"""One task against the stand-in's API."""

import gzip
import json
import logging
import random
from itertools import pairwise

import pytest

from stackcorpus.captures import page_bytes
from stackcorpus.crawl.api.coverage import ApiCoverage
from stackcorpus.crawl.api.threads import thread_row
from stackcorpus.crawl.api.work import DateWalkWork, IdsWork, Wanted
from stackcorpus.crawl.frontier.coverage import LISTING_LAG_SECONDS
from stackcorpus.crawl.frontier.walks import Walk
from stackcorpus.demo.model import Network, epoch
from support.api_items import item
from support.crawl import HOST, pages_of, run_api_task, stop_of, verdicts_of
from support.standin import StandIn
from support.synthetic import moment, synthetic_site


def serving(threads=250, **behaviour):
    return StandIn(Network(synthetic_site(threads, long_every=0)), **behaviour)


def bodies(rows):
    return [(row["url"], page_bytes(row["body"])) for row in rows if row["kind"] == "question"]


def by_id(*numbers, doubt=None):
    return IdsWork(HOST, [Wanted(number, doubt) for number in numbers])


@pytest.mark.slow
def test_ten_thousand_threads_take_at_most_110_requests():
    with serving(10_000) as server:
        rows = run_api_task(server, round_seconds=300)
    assert verdicts_of(rows) == dict.fromkeys(server.network.sites[HOST].threads, "whole")
    assert set(pages_of(rows).values()) == {1}
    assert sum(row["requests"] for row in rows) == len(server.requests) <= 110
    assert not any(row.get("body") for row in rows if row["kind"] == "api")


def test_mixed_faults_and_250_questions_in_one_second_give_the_threads_of_a_clean_run():
    site = synthetic_site(1500, long_every=0)
    crowd = list(site.threads.values())[130:380]
    for thread in crowd:
        thread.created = crowd[0].created
    with StandIn(Network(site)) as server:
        clean = run_api_task(server)
    with StandIn(Network(site), failure_rate=0.45, retry_after=0, hang=0.1) as server:
        flaky = run_api_task(server, max_attempts=30, backoff=0.0001)
    assert len(bodies(clean)) == 1500
    assert verdicts_of(clean).keys() == site.threads.keys()
    assert bodies(flaky) == bodies(clean)
    assert len({request.fault for request in server.requests}) > 5
    assert server.peak_in_flight == 1


@pytest.mark.parametrize("seed", range(3))
def test_no_question_that_lasts_is_missed_while_others_are_deleted(seed):
    site, chance = synthetic_site(500, long_every=0), random.Random(seed)

    def delete_some(request):
        for number in chance.sample(sorted(site.threads), 20):
            del site.threads[number]

    with StandIn(Network(site), on_request=delete_some) as server:
        assert verdicts_of(run_api_task(server)).keys() >= site.threads.keys()


def test_a_walk_goes_on_from_its_last_row():
    with serving(api_quota=3) as server:
        begun = run_api_task(server)
        assert "again after" in stop_of(begun)
        assert len(server.requests) == 3
        server.behaviour.api_quota = 300
        rest = run_api_task(server, DateWalkWork(Walk.from_json(begun[-1]["walk"])))
    assert len(bodies(begun)) == 100
    assert len(dict(bodies(begun + rest))) == len(bodies(begun + rest)) == 250


def test_backoff_is_obeyed():
    with serving(150, api_backoff=1) as server:
        assert len(verdicts_of(run_api_task(server))) == 150
    assert min(later.time - earlier.time for earlier, later in pairwise(server.requests)) >= 1
    assert server.backoffs_broken == 0


def test_a_top_up_lists_the_new_comments_and_fetches_the_active_threads():
    site = synthetic_site(30, long_every=0)
    edited, commented, *_ = site.threads.values()
    since = epoch("2026-01-01T00:00:00Z")
    edited.edited = moment(since)
    commented.comments[0].created = moment(since + 5)
    with StandIn(Network(site)) as server:
        rows = run_api_task(server, DateWalkWork(Walk(HOST, "changed", since=since)))
    assert verdicts_of(rows) == {edited.id: "whole"}
    assert [c["post_id"] for row in rows for c in row.get("commented", ())] == [commented.id]


@pytest.mark.parametrize(("doubt", "outcome"), [(None, "missing"), ("missed", "gone")])
def test_a_question_that_the_api_leaves_out_is_gone_only_the_second_time(doubt, outcome):
    with serving(3) as server:
        rows = run_api_task(server, by_id(1, 9999, doubt=doubt))
    assert {row["question_id"]: row["outcome"] for row in rows if row["question_id"]} == {
        1: "ok",
        9999: outcome,
    }


def test_an_api_that_lists_nothing_stops_the_run_and_ends_no_walk():
    def empty(method, wrapper):
        if method.startswith("/questions"):
            wrapper |= {"items": [], "has_more": False}

    with serving(on_api_reply=empty) as server:
        ids = list(server.network.sites[HOST].threads)
        assert "outage" in stop_of(run_api_task(server, by_id(*ids[:100]), by_id(*ids[100:200])))
        assert len(server.requests) == 2
        last = run_api_task(server, max_attempts=2)[-1]
    assert (last["outcome"], Walk.from_json(last["walk"]).end) == ("failed", None)


@pytest.mark.parametrize(("witnesses", "outcome"), [([9998, 1], "gone"), ([9998], "failed")])
def test_a_second_miss_counts_only_if_the_reply_has_a_question_that_must_be_there(witnesses, outcome):
    with serving(3) as server:
        rows = run_api_task(server, IdsWork(HOST, [Wanted(9999, "missed")], witnesses), max_attempts=1)
    assert [(row["question_id"], row["outcome"]) for row in rows if row["question_id"]] == [(9999, outcome)]


def test_a_pause_that_comes_with_a_last_try_is_kept_too():
    def throttle(request):
        request.fault = "429" if "/questions/1?" in request.url else None

    with serving(3, on_request=throttle, retry_after=1) as server:
        run_api_task(server, by_id(1), by_id(2), max_attempts=1)
    assert server.requests[-1].time - server.requests[-2].time >= 1


def test_a_top_up_with_an_empty_step_is_covered_again_by_the_next():
    coverage = ApiCoverage(HOST, dumped_at=epoch("2026-01-01T00:00:00Z"))
    walk = coverage.walks["changed"] = coverage.opening_walk(is_refresh=False)
    with serving(3) as server:
        run_api_task(server, DateWalkWork(walk))
    assert walk.end == "complete"
    assert coverage.opening_walk(is_refresh=True).since == walk.since


@pytest.mark.parametrize(("dumped_at", "since"), [(5000, None), (7000, None), (2000, 2000)])
def test_after_going_back_to_an_older_dump_a_top_up_starts_from_its_date(dumped_at, since):
    done = Walk(HOST, "changed", since=4400, dumped_at=5000, end="complete", started_by_site=9000)
    coverage = ApiCoverage.of(HOST, [done], dumped_at)
    assert (coverage.opening_walk(is_refresh=False) is None) == (since is None)
    assert coverage.opening_walk(is_refresh=True).since == (since or 9000) - LISTING_LAG_SECONDS


def test_a_request_that_is_given_up_fails_each_of_its_questions():
    def spoil(request):
        request.fault = "503" if "/questions/" in request.url else None

    with serving(3, on_request=spoil) as server:
        rows = run_api_task(server, by_id(1, 2), max_attempts=2)
    assert [(row["question_id"], row["outcome"]) for row in rows if row["question_id"]] == [
        (1, "failed"),
        (2, "failed"),
    ]


def test_a_filter_that_lacks_a_field_stops_the_run():
    def drop_a_field(method, wrapper):
        wrapper["items"][0]["included_fields"].remove("answer.comments")

    with serving(on_api_reply=drop_a_field) as server:
        assert "answer.comments" in stop_of(run_api_task(server))
    assert len(server.requests) == 1


@pytest.mark.parametrize("is_right", [True, False])
def test_the_key_is_in_no_address_row_or_log(caplog, is_right):
    caplog.set_level(logging.DEBUG)
    with serving(5) as server:
        key = server.api_key if is_right else "wrong-key"
        rows = run_api_task(server, key=key)
    assert len(verdicts_of(rows)) == 5 if is_right else "error 402" in stop_of(rows)
    assert key not in repr(rows) + repr(server.requests) + caplog.text


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "whole"),
        ({"owner": None, "answers": None, "comments": None, "answer_count": 0, "comment_count": 0}, "whole"),
        ({"title": "Half a pair: \ud83d"}, "whole"),
        ({"answer_count": 2}, "disagrees"),
        ({"comments": None}, "disagrees"),
        ({"comment_count": None}, "disagrees"),
        ({"body": None}, "unreadable"),
        ({"migrated_to": {"other_site": {"site_url": "https://superuser.com"}}}, "gone"),
    ],
)
def test_a_thread_is_stored_as_served_with_its_verdict(changes, verdict):
    row = thread_row(HOST, item(**changes))
    assert row["verdict"] == verdict
    assert verdict == "gone" or json.loads(page_bytes(row["body"])) == item(**changes)


def test_real_threads_are_whole(real_data):
    items = json.loads(gzip.decompress((real_data / "api/nested-stackoverflow-2025.json.gz").read_bytes()))
    verdicts = [thread_row("stackoverflow.com", each)["verdict"] for each in items["items"]]
    assert (verdicts.count("whole"), len(verdicts)) == (294, 300)
