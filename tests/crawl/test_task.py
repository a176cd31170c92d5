"""A task against the stand-in: faults, limits and the reasons to stop."""

import logging
import pickle
import time
from collections import Counter
from itertools import pairwise

import pytest

from stackcorpus.crawl import task
from stackcorpus.crawl.frontier.threads import ThreadWork
from stackcorpus.crawl.rounds import rows_of_share
from stackcorpus.crawl.transport.http import USER_AGENT
from stackcorpus.demo.model import Network
from support.crawl import HOST, pages_of, run_task, share_for, stop_of, verdicts_of
from support.standin import OUTAGES, StandIn
from support.synthetic import synthetic_site

BOTH_WAYS = pytest.mark.parametrize("via", ["crawlbase", "direct"])


def serving(threads=10, **behaviour):
    return StandIn(Network(synthetic_site(threads, long_every=20)), **behaviour)


def spoil(fault, marker, times=1):
    """An `on_request` that fails the first requests whose address holds the marker."""
    seen = Counter()

    def on_request(request):
        seen[marker] += marker in request.url
        if marker in request.url and seen[marker] <= times:
            request.fault = fault

    return on_request


@BOTH_WAYS
def test_mixed_faults_give_the_pages_of_a_clean_run(via):
    with serving(120) as server:
        clean = run_task(server, via=via)
    with serving(120, failure_rate=0.3, retry_after=0) as server:
        flaky = run_task(server, via=via, timeout=1.5, backoff=0.0001)
    assert {row["kind"] for row in clean} == {"robots", "listing", "question", "answers", "comments"}
    assert set(pages_of(clean).values()) == {1}
    assert pages_of(flaky).keys() == pages_of(clean).keys()
    assert verdicts_of(flaky) == dict.fromkeys(server.network.sites[HOST].threads, "whole")
    assert sum(row["requests"] for row in flaky) == len(server.requests)
    reasons = {row["problem"].split(":")[0] for row in flaky if row["outcome"] == "failed"}
    assert reasons >= {"challenge", "connection", "rate-limited", "server-error", "timeout", "truncated"}
    assert not any(row.get("body") for row in flaky if row["outcome"] == "failed")


@pytest.mark.parametrize("header", ["cb_status", "pc_status"])
def test_billed_requests_match_the_servers_count(header):
    faults = ("verdict", "site-429", "500")
    with serving(failure_rate=0.3, faults=faults, verdict_header=header) as server:
        rows = run_task(server)
    assert sum(row["billed"] for row in rows) == server.billed < len(server.requests)


@BOTH_WAYS
def test_concurrency_and_allowance_are_never_exceeded(via):
    with serving(60, latency=0.03, failure_rate=0.2, faults=("500",)) as server:
        rows = run_task(server, via=via, concurrency=5, allowance=41)
    assert 2 <= server.peak_in_flight <= 5
    assert len(server.requests) == sum(row["requests"] for row in rows) == 41


def test_with_many_slots_a_listing_is_read_several_pages_at_once_and_each_only_once():
    with serving(400, latency=0.3, max_in_flight=100) as server:
        share = share_for(server, concurrency=100)
        share.new_sites = frozenset()
        rows = list(task.Task(share).rows())
    listed = [question["question_id"] for row in rows for question in row.get("listed", ())]
    assert sorted(listed) == sorted(server.network.sites[HOST].threads)
    assert 2 <= server.peak_in_flight <= 5


def test_a_wrong_token_stops_at_the_first_request():
    with serving() as server:
        rows = run_task(server, token="wrong")
    assert "CRAWLBASE_TOKEN" in stop_of(rows)
    assert len(server.requests) == 1


def test_no_credit_stops_with_what_was_fetched():
    with serving(60, credit=12) as server:
        rows = run_task(server, concurrency=3)
    assert "no credit" in stop_of(rows)
    assert pages_of(rows).total() == 11
    assert len(server.requests) <= 12 + 2 * 3


@BOTH_WAYS
def test_a_run_of_challenges_stops_the_crawl(via):
    with serving(200, challenge_all=True) as server:
        rows = run_task(server, range(1, 500), via=via, concurrency=4)
    assert "challenge page" in stop_of(rows)
    assert len(server.requests) < 30


def test_an_outage_stops_the_run_before_it_has_tried_everything():
    with serving(on_request=spoil("503", "/questions/", times=10**6)) as server:
        rows = run_task(server, range(1, 1000), concurrency=2, max_attempts=2)
    assert "in a row failed" in stop_of(rows)
    assert len(server.requests) < 150


@BOTH_WAYS
@pytest.mark.parametrize("outage", OUTAGES)
def test_a_run_of_missing_questions_stops_the_crawl_and_makes_no_tombstone(via, outage):
    with serving(200, outage=outage) as server:
        rows = run_task(server, via=via, concurrency=4)
    assert "looks like an outage" in stop_of(rows)
    assert len({row["question_id"] for row in rows}) < 40
    assert "gone" not in {row["outcome"] for row in rows}


def test_ids_that_are_tried_on_the_off_chance_do_not_stop_the_crawl():
    with serving() as server:
        share = share_for(server, [])
        share.works += [ThreadWork(HOST, number, "unlisted") for number in range(9000, 9060)]
        assert stop_of(list(task.Task(share).rows())) is None
    assert len(server.page_urls) == 60


@BOTH_WAYS
def test_the_site_sees_our_user_agent(via):
    with serving(2) as server:
        run_task(server, via=via)
    assert {request.user_agent for request in server.requests} == {USER_AGENT}


def test_a_url_is_given_up_after_its_attempts_and_the_rest_goes_on():
    with serving(on_request=spoil("500", "/questions/1?", times=99)) as server:
        rows = run_task(server, max_attempts=4)
    tries = [(row["attempt"], bool(row.get("retry_at"))) for row in rows if row["question_id"] == 1]
    assert tries == [(1, True), (2, True), (3, True), (4, False)]
    assert len(verdicts_of(rows)) == 9
    assert stop_of(rows) is None


def test_retry_after_is_obeyed():
    with serving(on_request=spoil("429", "/questions/1?"), retry_after=1) as server:
        run_task(server, [1])
    first, second = (request.time for request in server.requests if "/questions/1?" in request.url)
    assert second - first >= 1


def test_a_very_long_retry_after_ends_the_run():
    with serving(on_request=spoil("429", "/questions/1?"), retry_after=7200) as server:
        assert "120 minutes" in stop_of(run_task(server, [1]))


def test_direct_mode_keeps_its_rate_and_rests_the_host_on_429():
    with serving(6, on_request=spoil("429", "/questions/1?"), retry_after=1) as server:
        run_task(server, via="direct", rate=10)
    times = [request.time for request in server.requests]
    assert times[-1] - times[0] >= (len(times) - 2) / 10
    assert max(later - earlier for earlier, later in pairwise(times)) >= 0.9


def test_a_straggler_is_left_behind_and_keeps_its_slot(monkeypatch):
    monkeypatch.setattr(task, "GRACE_SECONDS", 0.3)
    with serving(on_request=spoil("timeout", "/questions/1?"), hang=20) as server:
        share = share_for(server, round_seconds=1.5, timeout=20, concurrency=2)
        rows = list(task.Task(share).rows())
        assert rows[-1]["problem"].startswith("straggler")
        assert rows[-1]["retry_at"].timestamp() > time.time() + 5

        straggler = ThreadWork(HOST, 1)
        straggler.record(rows[-1])
        others = [ThreadWork(HOST, number) for number in server.network.sites[HOST].threads if number != 1]
        share.works = [straggler, *others]
        server.behaviour.latency, server.peak_in_flight = 0.02, 0
        assert pages_of(task.Task(share).rows())
    assert server.peak_in_flight == 2


def test_a_repeated_task_requests_nothing_and_forfeits_its_allowance(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with serving() as server:
        rows = list(rows_of_share(share_for(server, allowance=7), is_repeat=True))
    assert [(row["outcome"], row["requests"]) for row in rows] == [("failed", 7)]
    assert server.requests == []


def test_a_task_that_breaks_keeps_its_pages(monkeypatch):
    monkeypatch.setattr(ThreadWork, "record", lambda self, row: 1 / 0)
    with serving() as server:
        rows = list(rows_of_share(share_for(server, allowance=50), is_repeat=False))
    assert pages_of(rows)
    assert "ZeroDivisionError" in stop_of(rows)
    assert sum(row["requests"] for row in rows) == 50


def test_the_token_is_in_no_row_log_or_pickle(caplog):
    caplog.set_level(logging.DEBUG)
    with serving(failure_rate=0.4, faults=("reset", "cut-off", "500")) as server:
        share = share_for(server)
        pickled = pickle.dumps(share)
        rows = list(task.Task(share).rows())
    rows += run_task(server, max_attempts=1)  # Nothing listens any more.
    assert rows[-1]["problem"].startswith("connection")
    assert "Starting new HTTP connection" in caplog.text
    assert server.token not in repr(rows) + repr(share) + caplog.text + pickled.decode("latin-1")


def test_an_endpoint_is_not_reached_through_a_proxy(monkeypatch):
    with serving() as proxy, serving() as server:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy.endpoint)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert verdicts_of(run_task(server, [1])) == {1: "whole"}
    assert proxy.requests == []


@pytest.mark.parametrize(
    ("via", "path", "first"),
    [
        ("crawlbase", "/gate", "/gate?token="),
        ("crawlbase", "/gate/", "/gate/?token="),
        ("direct", "/gate/", "/gate/robots.txt"),
    ],
)
def test_an_endpoint_may_have_a_path_and_redirect_to_itself(via, path, first):
    paths = []

    class Gateway(StandIn):
        def serve(self, handler):
            paths.append(handler.path)
            handler.path = "/" + handler.path.removeprefix("/gate").lstrip("/")
            super().serve(handler)

        def reply_to(self, handler):
            reply = super().reply_to(handler)
            if "Location" in reply.headers:
                reply.headers["Location"] = self.endpoint.rstrip("/") + reply.headers["Location"]
            return reply

    with Gateway(Network(synthetic_site(1))) as server:
        server.endpoint += path
        assert verdicts_of(run_task(server, [1], via=via)) == {1: "whole"}
    assert paths[0].startswith(first)
