"""Whole crawls into a lake."""

import json
import time
from copy import deepcopy

import pytest
from pyspark.sql import functions as F

from stackcorpus.crawl import crawler
from stackcorpus.crawl.frontier import attempt_log, queue, states
from stackcorpus.crawl.frontier.coverage import LISTING_LAG_SECONDS
from stackcorpus.crawl.summary import crawl_status, crawl_summary
from stackcorpus.demo.model import Network, Post, Thread
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.tables import RAW_PAGES
from support.commands import stackcorpus
from support.crawl import HOST, assembled, fetch, files_holding
from support.dump_writer import write_dump
from support.standin import StandIn
from support.synthetic import USERS, moment, synthetic_site
from support.website import CLOSED_ROBOTS


def stored(lake):
    rows = lake.read(RAW_PAGES).where(F.col("outcome") != "failed").orderBy("fetched_at")
    rows = rows.select("url", "outcome").collect()
    pages = [url for url, outcome in rows if outcome == "ok"]
    assert len(pages) == len(set(pages)), "a URL is stored twice"
    return dict(rows)


def questions_among(urls):
    return {int(url.split("/")[4].split("?")[0]) for url in urls if "noredirect" in url}


@pytest.mark.slow
def test_a_flaky_crawl_in_two_budgets_gives_the_threads_of_a_clean_one(spark, lake, tmp_path):
    network = Network(synthetic_site(60, long_every=20), synthetic_site(8, "math.stackexchange.com"))
    clean = Lake(spark, str(tmp_path / "clean"))
    with StandIn(network) as server:
        fetch(clean, server, site=["all"])
    options = {"timeout": 1.5, "max_attempts": 30, "backoff": 0.001, "concurrency": 20, "tasks": 2}
    with StandIn(network, failure_rate=0.3, retry_after=0, latency=0.01) as server:
        fetch(lake, server, max_requests=40, **options)
        assert len(server.requests) == 40
        assert "pending: none" not in crawl_status(lake)[1]
        fetch(lake, server, **options)
        requests = len(server.requests)
        fetch(lake, server, **options)
    assert len(server.requests) == requests
    assert server.peak_in_flight <= 20
    assert attempt_log.attempts(lake).agg(F.sum("requests")).first()[0] == requests
    assert stored(lake) == stored(clean)
    threads = assembled(lake)
    assert len(threads) == 68
    assert threads == assembled(clean)
    assert files_holding(server.token, tmp_path) == []


@pytest.mark.slow
def test_a_backlog_is_queued_piece_by_piece_without_counting_each_time(lake, monkeypatch):
    counts = []
    count_threads = states.count_threads
    monkeypatch.setattr(states, "count_threads", lambda *both: counts.append(count_threads(*both)))
    monkeypatch.setattr(queue, "MOST_THREADS_QUEUED", 10)
    with StandIn(Network(synthetic_site(45, long_every=0))) as server:
        fetch(lake, server, max_requests=2)
        counts.clear()
        assert questions_among(fetch(lake, server)) == server.network.sites[HOST].threads.keys()
    assert len(counts) == 2  # At the start and at the end; there are five pieces.


@pytest.mark.slow
def test_a_long_run_compacts_its_rounds_as_it_goes(lake, monkeypatch):
    monkeypatch.setattr(crawler, "ROUNDS_BETWEEN_COMPACTIONS", 2)
    monkeypatch.setattr(crawler.Crawler, "_allowance", lambda self: 2)
    with StandIn(Network(synthetic_site(3))) as server:
        fetch(lake, server)
    pages = lake.read(RAW_PAGES)
    assert len(pages.inputFiles()) <= 2 < pages.select("batch_id").distinct().count()
    assert len(assembled(lake)) == 3


@pytest.mark.slow
def test_a_refresh_fetches_what_changed_and_drops_what_is_gone(lake):
    site = synthetic_site(12, long_every=1)
    answered, deleted, broken, *_ = site.threads.values()
    with StandIn(Network(site)) as server:
        fetch(lake, server)
        now = moment(time.time())
        for number, thread in enumerate((answered, broken), 9001):
            thread.answers.append(Post(id=number, body="<p>New.</p>", author=USERS[0], created=now))
        site.add(Thread(id=9003, body="<p>New.</p>", author=USERS[0], created=now, title="New", tags=["a"]))
        del site.threads[deleted.id]

        def fail_a_part(request):
            if f"/questions/{broken.id}?" in request.url and "page=2" in request.url:
                request.fault = "503"

        server.behaviour.on_request = fail_a_part
        before = len(server.page_urls)
        with pytest.raises(StackcorpusError, match=r"1 URL could not be fetched \(1 server-error\)"):
            fetch(lake, server, refresh=True, max_attempts=2)
        assert questions_among(server.page_urls[before:]) == {answered.id, deleted.id, broken.id, 9003}
        assert crawl_summary(lake)["sites"][HOST]["failed_urls"] == {"server-error": 1}
        counts = {number: thread["answer_count"] for (_, number), thread in assembled(lake).items()}
        # The earlier whole generation ships until the new one is whole.
        assert counts == {t.id: len(t.answers) - (t is broken) for t in (deleted, *site.threads.values())}

        server.behaviour.on_request = None
        assert questions_among(fetch(lake, server)) == {broken.id, deleted.id}
    assert stored(lake)[f"https://{HOST}/questions/{deleted.id}"] == "gone"
    assert f"{len(server.requests)} requests spent" in "\n".join(crawl_status(lake))
    assert attempt_log.attempts(lake).count() == len(server.requests)


@pytest.mark.slow
def test_a_cap_on_depth_is_closed_by_tags_and_then_by_ids(lake):
    site = synthetic_site(70, long_every=0, max_listing_pages=1)
    for index, thread in enumerate(site.threads.values()):
        thread.tags = ["c#"] if index % 2 or index < 3 else ["common", "c++"]
    oldest = site.threads[1]
    oldest.tags = ["seen-nowhere-else"]
    with StandIn(Network(site)) as server:
        asked = fetch(lake, server)
    assert f"https://{HOST}/questions/tagged/c%23?tab=newest&pagesize=50&page=1" in asked
    assert questions_among(asked) == site.threads.keys()
    summary = json.loads(json.dumps(crawl_summary(lake)))["sites"][HOST]
    assert (summary["questions_found"], summary["shortfall"], summary["listing_capped"]) == (70, 0, True)


def test_consent_is_needed_and_recorded_and_a_dumps_deleted_question_is_found_gone(
    lake, tmp_path, monkeypatch
):
    site = synthetic_site(4, robots=CLOSED_ROBOTS)
    stackcorpus("import", "--lake", lake.location, write_dump(deepcopy(site), tmp_path))
    del site.threads[1]
    assert crawl_summary(lake) == {}
    with StandIn(Network(site)) as server:
        monkeypatch.setenv("CRAWLBASE_TOKEN", server.token)
        command = ("fetch", "--lake", lake.location, "--site", HOST, "--endpoint", server.endpoint)
        assert "--consent" in stackcorpus(*command, status=1)
        assert server.page_urls == []
        assert "found 3 questions of 3" in stackcorpus(*command, "--consent", "Licence 'A-1'")
        assert "1 question gone" in stackcorpus(*command, "--consent", "Licence 'A-1'")
    assert stored(lake)[f"https://{HOST}/questions/1"] == "gone"
    [consent] = crawl_summary(lake)["consents"]
    assert (consent["reference"], consent["sites"]) == ("Licence 'A-1'", [HOST])


@pytest.mark.slow
def test_a_listing_that_shifts_loses_nothing_and_old_threads_can_be_fetched_again(lake):
    site = synthetic_site(60, long_every=0)
    newest, now = max(site.threads), moment(time.time())

    def change_between_two_pages(request):
        if "pagesize=50&page=2" in request.url and site.threads.pop(newest, None):
            del site.threads[max(site.threads)]
            site.add(
                Thread(id=9000, body="<p>New.</p>", author=USERS[0], created=now, title="New", tags=["a"])
            )

    with StandIn(Network(site), on_request=change_between_two_pages) as server:
        assert questions_among(fetch(lake, server, via="direct")) >= site.threads.keys()
        before = stored(lake)
        assert questions_among(fetch(lake, server, refetch_before="2999-01-01")) >= site.threads.keys()
    assert stored(lake).keys() <= before.keys()
    assert stored(lake)[f"https://{HOST}/questions/{newest}"] in ("missing", "gone")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "CRAWLBASE_TOKEN"),
        (["--token-secret", "scope/key"], "Databricks only"),
        (["--consent", " "], "--consent"),
        (["--refetch-before", "30"], "must be a date"),
        (["--concurrency", "0"], "--concurrency"),
    ],
)
def test_mistakes_are_refused_before_anything_starts(tmp_path, monkeypatch, options, message):
    monkeypatch.delenv("CRAWLBASE_TOKEN", raising=False)
    with StandIn(Network()) as server:
        common = ("--lake", tmp_path / "lake", "--site", HOST, "--endpoint", server.endpoint)
        assert message in stackcorpus("fetch", *common, *options, status=2)
    assert server.requests == []
    assert not (tmp_path / "lake").exists()


@pytest.mark.slow
def test_a_listing_that_was_down_for_two_runs_is_read_on_once_it_is_back(lake):
    def fail_the_second_page(request):
        request.fault = "500" if "pagesize=50&page=2" in request.url else None

    site = synthetic_site(52, long_every=0)
    for thread in site.threads.values():
        thread.tags = ["a"]
    with StandIn(Network(site), on_request=fail_the_second_page) as server:
        for _ in range(2):
            with pytest.raises(StackcorpusError, match="could not be fetched"):
                fetch(lake, server, via="direct", max_attempts=1)
        second_page = f"https://{HOST}/questions?tab=newest&pagesize=50&page=2"
        assert fetch(lake, server, via="direct") == [second_page]
        server.behaviour.on_request = None
        assert second_page in fetch(lake, server, via="direct")
    summary = crawl_summary(lake)["sites"][HOST]
    assert (summary["questions_found"], summary["listing_capped"]) == (52, False)


@pytest.mark.slow
def test_the_advice_after_a_capped_refresh_clears_it(lake):
    site = synthetic_site(52, long_every=0)
    with StandIn(Network(site)) as server:
        fetch(lake, server)
        site.max_listing_pages = 1
        for thread in site.threads.values():
            thread.edited = moment(time.time())
        fetch(lake, server, refresh=True)
        [capped] = [walk for walk in attempt_log.last_walks(lake) if walk.role == "active"]
        fetch(lake, server, refetch_before=crawl_status(lake)[0].partition("--refetch-before ")[2])
        assert not crawl_summary(lake)["sites"][HOST]["refresh_capped"]
        fetch(lake, server, refresh=True)
    [latest] = [walk for walk in attempt_log.last_walks(lake) if walk.role == "active"]
    assert latest.since == capped.started_by_site - LISTING_LAG_SECONDS
