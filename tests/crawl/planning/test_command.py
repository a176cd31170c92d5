import re
import subprocess
import sys

import pytest

from stackcorpus.cli import main
from stackcorpus.demo.model import Network
from support.standin import StandIn
from support.synthetic import synthetic_site

HOSTS = ("cooking.meta.stackexchange.com", "cooking.stackexchange.com", "math.stackexchange.com")
SITES_XML = """<?xml version="1.0" encoding="{}"?>\r
<sites>\r
  <row Url="http://meta.cooking.stackexchange.com" TotalQuestions="51" TotalAnswers="9" TotalComments="0" />\r
  <row Url="https://superuser.com" TotalQuestions="5000" TotalAnswers="7000" TotalComments="20000" />\r
</sites>"""


@pytest.fixture
def plan(capsys):
    def run(*arguments):
        main(["plan", *map(str, arguments)])
        return capsys.readouterr().out

    return run


def numbers(text, start):
    line = next(line for line in text.splitlines() if line.startswith(start))
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,.]*\d|\d", line)]


def serving(**behaviour):
    return StandIn(Network(*(synthetic_site(60, host) for host in HOSTS)), **behaviour)


def test_the_whole_network(plan):
    text = plan("--questions", 33_000_000, "--price", 2)
    listings, questions, *_, low, high = numbers(text, "total")
    assert (listings, questions) == (660_000, 33_000_000)
    assert 38e6 <= low < 39e6 < 49e6 < high <= 50e6
    assert numbers(text, "Cost")[:2] == pytest.approx([low / 500, high / 500], abs=0.01)
    assert numbers(text, "Time")[:2] == pytest.approx([low / 864_000, high / 864_000], abs=0.1)


@pytest.mark.parametrize(("declared", "encoding"), [("utf-8", "utf-8-sig"), ("utf-16", "utf-16")])
def test_from_a_sites_file(plan, tmp_path, declared, encoding):
    (path := tmp_path / "My Sites.xml").write_bytes(SITES_XML.format(declared).encode(encoding))
    assert numbers(plan("--sites-xml", path, "--site", "ALL"), "total")[:2] == [102, 5051]
    chosen = plan("--sites-xml", path, "--site", "cooking.meta.stackexchange.com")
    assert numbers(chosen, "total") == [2, 51, 0, 0, 53]


def test_from_a_real_sites_file(plan, real_data):
    assert numbers(plan("--sites-xml", real_data / "api/Sites-2018.xml.gz"), "total")[1] == 22_913_904


def test_from_the_api_page_by_page_with_its_backoff(plan):
    with serving(api_page_size=2) as server:
        assert numbers(plan("--site", "all", "--endpoint", server.endpoint), "total")[:2] == [6, 180]
        server.behaviour.api_backoff = 1
        assert numbers(plan("--site", *HOSTS[1:], "--endpoint", server.endpoint), "total")[:2] == [4, 120]
    assert server.page_urls == []


def test_a_quota_that_ends_among_the_metas_is_named(plan):
    with serving(api_quota=3) as server:
        text = plan("--site", "all", "--endpoint", server.endpoint)
    assert numbers(text, "total")[1] == 120
    assert "1 meta site, such as cooking.meta.stackexchange.com" in text


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "--questions N"),
        (["--site", "example.com"], 2, "no Stack Exchange site"),
        (["--sites-xml", __file__], 2, "cannot read"),
        (["--site", "physics.stackexchange.com"], 1, "No site found"),
        (["--site", "all"], 1, "--api-key"),
    ],
)
def test_mistakes_and_refusals_get_a_plain_message(plan, capsys, arguments, status, message):
    with serving(api_quota=2) as server, pytest.raises(SystemExit) as ending:
        plan(*arguments, "--endpoint", server.endpoint)
    assert ending.value.code == status
    assert message in capsys.readouterr().err


def test_the_api_takes_a_hundredth_of_the_requests_and_days_at_its_quota(plan):
    text = plan("--questions", 33_000_000, "--via", "api")
    assert numbers(text, "total") == [33_000_000, 333_335]
    assert numbers(text, "Time") == [34, 10_000, 1115, 300]


@pytest.mark.parametrize("via", ["crawlbase", "api"])
def test_every_plan_shows_the_routes_side_by_side(plan, via):
    text = plan("--questions", 33_000_000, "--via", via)
    assert numbers(text, "API") == [333_335, 34]
    assert 38e6 < numbers(text, "crawl")[0] < 39e6
    assert "\ndump " in text


def test_a_direct_crawl_is_as_slow_as_its_rate(plan):
    text = plan("--questions", 864_000, "--via", "direct", "--rate", 2)
    low, high = numbers(text, "Requests")
    assert low > 2 * 864_000
    assert numbers(text, "Time")[:2] == pytest.approx([low / 172_800, high / 172_800], abs=0.1)


def test_an_api_that_is_down_points_to_the_offline_ways(plan, capsys):
    with serving(failure_rate=1, faults=("503",)) as server, pytest.raises(SystemExit, match="1"):
        plan("--site", HOSTS[0], "--endpoint", server.endpoint)
    assert "--sites-xml" in capsys.readouterr().err


def test_it_does_not_import_spark():
    code = (
        "import sys, stackcorpus.crawl.planning.command; assert not {'pyspark', 'pyarrow'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
