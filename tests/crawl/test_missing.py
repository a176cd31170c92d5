"""Questions that the site does not serve: for a moment, or for good."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from stackcorpus.crawl.summary import crawl_summary
from stackcorpus.demo.model import Network
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.tables import RAW_PAGES
from support.crawl import HOST, assembled, fetch
from support.standin import StandIn
from support.stored import stored
from support.synthetic import synthetic_site

QUESTIONS = 6


@pytest.fixture
def site():
    return synthetic_site(QUESTIONS, long_every=0)


@pytest.fixture(scope="module")
def crawled_folder(spark, tmp_path_factory):
    lake = Lake(spark, str(tmp_path_factory.mktemp("crawled")))
    with StandIn(Network(synthetic_site(QUESTIONS, long_every=0))) as server:
        fetch(lake, server)
    return lake.location


@pytest.fixture
def crawled(crawled_folder, lake):
    shutil.copytree(crawled_folder, lake.location)
    return lake


def figures(lake):
    summary = crawl_summary(lake)["sites"][HOST]
    return [summary[name] for name in ("questions_found", "questions_missing", "questions_gone", "shortfall")]


def stored_questions(lake):
    return lake.read(RAW_PAGES).where("kind = 'question' AND outcome = 'ok'").count()


def now():
    return datetime.now(UTC).isoformat()


@pytest.mark.slow
@pytest.mark.parametrize("outage", ["not-found", "404", "451"])
def test_an_outage_that_lasts_two_runs_loses_no_thread(crawled, site, outage):
    start = now()
    with StandIn(Network(site), outage=outage) as server:
        for _ in range(2):
            with suppress(StackcorpusError):
                fetch(crawled, server, refetch_before=start, max_attempts=1)
        assert len(assembled(crawled)) == QUESTIONS
        server.behaviour.outage = None
        fetch(crawled, server, refetch_before=start)
    assert figures(crawled) == [QUESTIONS, 0, 0, 0]


@pytest.mark.slow
def test_a_first_crawl_names_what_it_missed_and_the_next_run_gets_it(lake, site):
    def hide_one(request):
        if "/questions/1?" in request.url:
            request.fault = "not-found"

    with StandIn(Network(site), on_request=hide_one) as server:
        fetch(lake, server)
        assert figures(lake) == [QUESTIONS - 1, 1, 0, 1]
        server.behaviour.on_request = None
        fetch(lake, server)
    assert len(assembled(lake)) == QUESTIONS


@pytest.mark.slow
@pytest.mark.parametrize("revisit", [{"refresh": True}, {"refetch_before": "2999-01-01"}])
def test_a_deleted_question_ships_until_a_later_run_misses_it_too_and_can_come_back(crawled, site, revisit):
    deleted = site.threads.pop(1)
    with StandIn(Network(site)) as server:
        fetch(crawled, server, refetch_before=now())
        assert figures(crawled) == [QUESTIONS - 1, 1, 0, 0]
        assert (HOST, 1) in assembled(crawled)

        assert len(fetch(crawled, server)) == 1
        assert figures(crawled) == [QUESTIONS - 1, 0, 1, 0]
        assert (HOST, 1) not in assembled(crawled)
        assert stored_questions(crawled) == QUESTIONS
        assert fetch(crawled, server) == []

        site.add(deleted)
        fetch(crawled, server, **revisit)
    assert figures(crawled) == [QUESTIONS, 0, 0, 0]
    assert (HOST, 1) in assembled(crawled)


def test_a_tombstone_of_format_1_is_asked_for_again(spark, site, tmp_path):
    lake = Lake(spark, str(stored("lake", tmp_path)))
    assert stored_questions(lake) == QUESTIONS - 1
    with StandIn(Network(site)) as server:
        fetch(lake, server)
    assert stored_questions(lake) == QUESTIONS
