import time
from dataclasses import asdict

import pytest

from stackcorpus.crawl.lease import LEASE_MARGIN_SECONDS, Entry, Lease
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.errors import StackcorpusError
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import RUNS
from support.crawl import HOST


def journal_of(lake):
    return Lease(lake, FetchSettings(lake=lake.location, site=[HOST]), [HOST])


def test_a_second_run_is_refused_however_the_two_interleave(lake):
    first, late = journal_of(lake), journal_of(lake)
    first.reserve(30, None)
    with pytest.raises(StackcorpusError, match="Another fetch"):
        journal_of(lake)
    with pytest.raises(StackcorpusError, match="Another fetch"):
        late.reserve(10, None)
    first.settle(25)
    first.reserve(30, None)
    late.close()
    first.settle(5)
    first.close()
    assert journal_of(lake).spent == 30


def test_a_run_that_died_elsewhere_frees_the_lake_in_time_and_keeps_its_reservation(lake):
    def died_elsewhere(step, seconds_ago):
        at = time.time() - seconds_ago
        entry = Entry("a", step, at, [HOST], "direct", None, "elsewhere", 1, 0, 100, 40, round_ends_at=at)
        lake.append(RUNS, frame_of(lake.spark, [asdict(entry)], RUNS.schema))

    died_elsewhere(1, LEASE_MARGIN_SECONDS + 1)
    successor = journal_of(lake)
    assert successor.spent == 140
    died_elsewhere(2, 0)
    with pytest.raises(StackcorpusError, match="on elsewhere"):
        successor.reserve(10, None)
