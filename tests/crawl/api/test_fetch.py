"""`fetch --via api` into a lake."""

import time
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count

import pytest

from stackcorpus.crawl.summary import crawl_status, crawl_summary
from stackcorpus.demo.model import Comment, Network, Thread, User
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from support.commands import stackcorpus
from support.crawl import HOST, assembled, fetch, fetch_api, files_holding
from support.dump_writer import write_dump
from support.standin import StandIn
from support.synthetic import USERS, moment, synthetic_site

_NEW_IDS = count(10**6)


def change(site, number):
    """Adds so many questions, edits as many, and comments on as many more, under answers too."""
    now = {"author": USERS[0], "created": moment(time.time())}
    threads = list(site.threads.values())
    for thread in threads[:number]:
        thread.posts[-1].body, thread.posts[-1].edited = "<p>Edited.</p>", now["created"]
    for thread in threads[number : 2 * number]:
        thread.posts[-1].comments.append(Comment(id=next(_NEW_IDS), text="A late remark.", **now))
    for _ in range(number):
        site.add(Thread(id=next(_NEW_IDS), body="<p>New.</p>", title="New", tags=["a"], **now))


def without(value, *names):
    if isinstance(value, list):
        return [without(each, *names) for each in value]
    if isinstance(value, dict):
        return {key: without(each, *names) for key, each in value.items() if key not in names}
    return value


def texts(lake):
    return without(assembled(lake), "source", "license_source")


def figures(lake):
    summary = crawl_summary(lake)["sites"][HOST]
    return [summary[f"questions_{name}"] for name in ("stated", "found", "missing", "gone")]


@pytest.mark.slow
@pytest.mark.parametrize(("threads", "changed"), [(30, 5), (10_000, 200)])
def test_a_top_up_of_a_dump_gives_what_a_full_fetch_gives(spark, lake, tmp_path, threads, changed):
    site, full = synthetic_site(threads), Lake(spark, str(tmp_path / "full"))
    stackcorpus("import", "--lake", lake.location, write_dump(site, tmp_path))
    change(site, changed)
    with StandIn(Network(site)) as server:
        requests = fetch_api(lake, server, api_key=server.api_key)
        print(len(requests), "requests for the top-up, and for all:", len(fetch_api(full, server)))
    assert len(requests) <= 20
    assert figures(lake) == [threads + changed, threads + changed, 0, 0]
    assert texts(lake) == texts(full)
    assert files_holding(server.api_key, tmp_path / "lake") == []


@pytest.mark.slow
def test_the_api_a_crawl_and_a_dump_give_the_same_threads(spark, tmp_path):
    site = synthetic_site(12, long_every=12)
    first, second, third, *_ = site.threads.values()
    first.title, first.edited = "Is vector<int> & “crème” slow?", "2023-03-12T02:30:00Z"
    first.author, third.is_wiki = User(90, "Zoë O'Neil & Co", 2000), True
    second.closed, second.duplicate_of = "2024-01-01T00:00:00Z", first.id
    third.locked = third.protected = "2024-02-01T00:00:00Z"
    api, crawl, dump = (Lake(spark, str(tmp_path / name)) for name in ("api", "crawl", "dump"))
    stackcorpus("import", "--lake", dump.location, write_dump(site, tmp_path))
    with StandIn(Network(site)) as server:
        fetch_api(api, server)
        fetch(crawl, server)
    threads = assembled(api)
    assert {thread["source"] for thread in threads.values()} == {"api"}
    assert threads[HOST, second.id]["license_source"] == "dates"
    assert len(threads) == 12
    assert texts(api) == texts(dump)
    # Today's pages date no lock or protection, and show no reputation on a community wiki.
    expected = texts(api)
    expected[HOST, third.id] |= {"locked_date": None, "protected_date": None}
    expected[HOST, third.id]["owner"]["reputation"] = None
    assert texts(crawl) == expected


@pytest.mark.slow
def test_a_crawl_is_topped_up_and_then_refreshed(lake):
    site = synthetic_site(20, long_every=0)
    with StandIn(Network(site)) as server:
        fetch(lake, server)
        for options in ({}, {"refresh": True}):
            change(site, 4)
            assert len(fetch_api(lake, server, **options)) == 5
            assert fetch_api(lake, server) == []
    threads = assembled(lake)
    assert [thread["source"] for thread in threads.values()].count("pages") == 12
    assert repr(threads).count("A late remark") == 8


@pytest.mark.slow
def test_the_quota_and_the_cap_stop_a_run_that_the_next_one_completes(lake):
    with StandIn(Network(synthetic_site(350, long_every=0)), api_quota=3) as server:
        with pytest.raises(
            StackcorpusError, match=r"quota .* is spent.\nRun the same command again after 20"
        ):
            fetch_api(lake, server)
        assert "found 100 questions of 350 that the API states" in crawl_status(lake)[0]
        assert "pending: 3 API requests" in crawl_status(lake)[1]
        server.behaviour.api_quota = 300
        fetch_api(lake, server, max_requests=5)
        assert len(server.requests) == 5
        fetch_api(lake, server)
    assert figures(lake) == [350, 350, 0, 0]


@pytest.mark.slow
def test_a_thread_that_disagrees_with_its_counts_is_asked_for_again_and_else_held_back(lake):
    site = synthetic_site(5, long_every=0)
    once, always, *_ = site.threads

    def miscount(method, wrapper):
        for item in wrapper["items"]:
            if item.get("question_id") in ([once, always] if method == "/questions" else [always]):
                item["answer_count"] += 1

    with StandIn(Network(site), on_api_reply=miscount) as server:
        assert len(fetch_api(lake, server)) == 4
    assert {number for _, number in assembled(lake)} == site.threads.keys() - {always}
    assert crawl_summary(lake)["sites"][HOST]["threads_disagreeing"] == 1


@pytest.mark.slow
def test_a_dumps_deleted_question_is_found_by_id_in_two_runs_and_an_omitted_one_stays(lake, tmp_path):
    site = synthetic_site(6, long_every=0)
    deleted, omitted, *_ = site.threads
    stackcorpus("import", "--lake", lake.location, write_dump(deepcopy(site), tmp_path))
    del site.threads[deleted]

    def omit_by_id(method, wrapper):
        if method.startswith("/questions/"):
            wrapper["items"] = [item for item in wrapper["items"] if item["question_id"] != omitted]

    with StandIn(Network(site), on_api_reply=omit_by_id) as server:
        fetch_api(lake, server, refetch_before=datetime.now(UTC))
        assert figures(lake) == [5, 5, 1, 0]
        fetch_api(lake, server)
    assert figures(lake) == [5, 5, 0, 1]
    assert {number for _, number in assembled(lake)} == site.threads.keys()


def test_it_needs_consent_before_any_request(tmp_path):
    with StandIn(Network()) as server:
        common = ("--lake", tmp_path / "lake", "--site", "all", "--endpoint", server.endpoint)
        assert "--consent" in stackcorpus("fetch", "--via", "api", *common, status=2)
    assert server.requests == []
