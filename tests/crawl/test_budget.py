import pytest

from stackcorpus.crawl.budget import Budget
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.demo.model import Network
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake.locking import holding, is_running
from support.crawl import HOST, fetch
from support.standin import StandIn
from support.synthetic import synthetic_site


def new_run(lake):
    return Budget(lake, FetchSettings(lake=lake.location, site=[HOST]), [HOST])


def test_a_second_fetch_is_refused_before_it_requests_anything(lake):
    with StandIn(Network(synthetic_site(1))) as server, holding(lake, "fetch"):
        assert is_running(lake, "fetch")
        with pytest.raises(StackcorpusError, match="Another `fetch`"):
            fetch(lake, server)
    assert not server.requests
    assert not is_running(lake, "fetch")


def test_a_round_that_was_never_committed_has_spent_all_that_it_reserved(lake):
    ended = new_run(lake)
    ended.reserve(30, None)
    ended.settle(25)
    ended.close()
    new_run(lake).reserve(40, None)
    assert new_run(lake).spent == 65
