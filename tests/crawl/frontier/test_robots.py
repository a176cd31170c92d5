import pytest

from stackcorpus.crawl.frontier.robots import RobotsWork
from stackcorpus.crawl.task import Task
from stackcorpus.demo.model import Network
from stackcorpus.demo.website import Reply
from support.crawl import HOST, pages_of, run_task, share_for, stop_of, verdicts_of
from support.standin import StandIn
from support.synthetic import synthetic_site
from support.website import CLOSED_ROBOTS

pytestmark = pytest.mark.parametrize("via", ["crawlbase", "direct"])


def serving(robots, **behaviour):
    return StandIn(Network(synthetic_site(5, robots=robots)), **behaviour)


@pytest.mark.parametrize(
    ("robots", "objection"),
    [
        (CLOSED_ROBOTS, "disallows listings, question pages"),
        ("\ufeffUSER-AGENT: *\r\nDISALLOW: /\r\n", "disallows listings"),
        ("User-agent: *\nDisallow: /posts/\n", "disallows lists of comments"),
        ("User-agent: *\nDisallow: /*answertab=\n", "disallows question pages"),
        ("User-agent: *\nAllow: /\n\nUser-agent: stackcorpus\nDisallow: /\n", "disallows listings"),
        ("User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /\n", "ai-train=no"),
    ],
)
def test_rules_that_forbid_stop_the_crawl_before_any_page(via, robots, objection):
    with serving(robots) as server:
        message = stop_of(run_task(server, via=via))
    assert server.page_urls == []
    assert objection in message
    assert "--consent" in message
    assert "import" in message


@pytest.mark.parametrize("robots", ["", "User-agent: otherbot\nDisallow: /\n"])
def test_rules_for_others_do_not(via, robots):
    with serving(robots) as server:
        assert len(verdicts_of(run_task(server, via=via))) == 5


def test_consent_lets_it_go_on_and_the_rules_are_still_read_first(via):
    with serving(CLOSED_ROBOTS) as server:
        assert len(verdicts_of(run_task(server, via=via, consent="Letter of 3 May"))) == 5
    assert server.requests[0].url.endswith("/robots.txt")


def test_one_forbidding_site_stops_all(via):
    sites = synthetic_site(3), synthetic_site(3, "math.stackexchange.com", robots=CLOSED_ROBOTS)
    with StandIn(Network(*sites)) as server:
        assert "math.stackexchange.com" in stop_of(run_task(server, via=via))
    assert server.page_urls == []


def test_a_single_barred_address_is_never_asked_for(via):
    with serving("User-agent: *\nDisallow: /questions/1?\n") as server:
        rows = run_task(server, via=via)
    assert [row["problem"][:7] for row in rows if row["question_id"] == 1] == ["robots:"]
    assert not any("/questions/1?" in url for url in server.page_urls)
    assert len(verdicts_of(rows)) == 4


@pytest.mark.parametrize("fault", ["503", "challenge", "reset"])
def test_rules_that_cannot_be_read_are_no_permission(via, fault):
    with serving("", failure_rate=1, faults=(fault,)) as server:
        rows = run_task(server, via=via, max_attempts=3)
    assert "Could not read" in stop_of(rows)
    assert not pages_of(rows)
    assert server.page_urls == []


@pytest.mark.parametrize("status", [200, 403, 429])
def test_a_block_page_that_quotes_the_user_agent_is_no_permission(via, status):
    page = b"\xef\xbb\xbf<html><body><pre>Blocked\nUser-Agent: stackcorpus\n</pre></body></html>"
    with serving("") as server:
        get = server.website.get
        server.website.get = lambda url: Reply(status, page) if url.endswith("/robots.txt") else get(url)
        assert "Could not read" in stop_of(run_task(server, via=via, max_attempts=2))
    assert server.page_urls == []


def test_a_site_without_rules_may_be_crawled(via):
    with serving("") as server:
        get = server.website.get
        server.website.get = lambda url: get(url.replace("/robots.txt", "/nothing"))
        assert len(verdicts_of(run_task(server, via=via))) == 5


def test_a_crawl_delay_is_kept(via):
    with serving("User-agent: *\nCrawl-delay: 0.2\n") as server:
        run_task(server, via=via, allowance=5)
    assert server.requests[4].time - server.requests[0].time >= 0.5


def test_rules_that_cannot_be_read_again_stay_in_force(via):
    with serving("User-agent: *\nCrawl-delay: 0.01\n") as server:
        share = share_for(server, [], via=via, consent="Test", max_attempts=1)
        list(Task(share).rows())
        server.behaviour.failure_rate, server.behaviour.faults = 1, ("503",)
        share.works = [RobotsWork(HOST)]
        assert [row["outcome"] for row in Task(share).rows()] == ["failed"]
    assert share.permission.crawl_delay(HOST) == 0.01
