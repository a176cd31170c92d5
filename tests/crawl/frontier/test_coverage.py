import pytest

from stackcorpus.crawl.api.coverage import ApiCoverage
from stackcorpus.crawl.frontier.coverage import LISTING_LAG_SECONDS, Coverage
from stackcorpus.crawl.frontier.walks import Walk
from stackcorpus.crawl.summary import coverage_line
from support.crawl import HOST


def coverage(found, *roles, stated=1000, **ends):
    """The walks ran in the order given, a day apart."""
    walks = {
        role: Walk(HOST, role, end=ends.get(role, "complete"), deepest=3, total=stated, first_total=stated)
        for role in roles
    }
    for day, walk in enumerate(walks.values(), 1):
        walk.started_at = walk.started_by_site = day * 86_400
    return Coverage(HOST, walks, found=found)


@pytest.mark.parametrize(
    ("state", "role"),
    [
        (coverage(1000, "first"), None),
        (coverage(1003, "first"), None),
        (coverage(990, "first", first=None), None),
        (coverage(990, "first"), "head"),
        (coverage(990, "first", "head"), "again"),
        (coverage(990, "first", "head", "again"), None),
        (coverage(23_999_999, "first", "head", stated=24_000_000), None),
        (coverage(4999, "first", "head", stated=5000), None),
        (coverage(150, "first", "head", first="capped"), None),
        (coverage(1000, "first", "active"), None),
        (coverage(1001, "first", "active"), "again"),
        (coverage(1001, "first", "active", "again"), None),
        (coverage(24_000_100, "first", "active", stated=24_000_000), None),
    ],
)
def test_the_next_walk(state, role):
    walk = state.next_walk()
    assert (walk and walk.role) == role


def test_a_refresh_reaches_back_to_the_last_one_that_got_through():
    assert coverage(9, "first").refresh_walk().since == 86_400 - LISTING_LAG_SECONDS
    assert coverage(9, "first", "active").refresh_walk().since == 2 * 86_400 - LISTING_LAG_SECONDS
    capped = coverage(9, "first", "active", active="capped")
    capped.walks["active"].since = 5
    assert capped.refresh_walk().since == 5
    assert "--refetch-before" in coverage_line(capped)


def test_the_search_by_id_gives_up_and_the_shortfall_is_named():
    state = coverage(998, "first", "head", first="capped")
    assert state.has_gap
    assert state.probes_left == 540
    state.count("no-question", is_listed=False, is_found=False, is_in_total=False, number=540)
    assert state.probes_left == 0
    assert "SHORTFALL of 2" in coverage_line(state)


def walk_at(time, role, end="complete", **more):
    return Walk(HOST, role, end=end, started_at=time, started_by_site=time, first_total=1000, **more)


@pytest.mark.parametrize(
    ("earlier", "since"),
    [([], 90_000), ([walk_at(5000, "created")], 5000), ([walk_at(5000, "changed", since=100)], 5000)],
)
def test_a_crawl_does_not_move_the_start_of_a_later_refresh_through_the_api(earlier, since):
    state = ApiCoverage.of(HOST, [*earlier, walk_at(90_000, "first")])
    assert state.opening_walk(is_refresh=True).since == since - LISTING_LAG_SECONDS


@pytest.mark.parametrize(
    ("route", "roles"), [(Coverage, ["first", "head", "again"]), (ApiCoverage, ["changed", "created"])]
)
@pytest.mark.parametrize("was_open", [True, False])
def test_a_relisting_that_outlasts_a_run_is_not_started_again_by_the_run_that_ends_it(route, roles, was_open):
    walks = [walk_at(time, role, deepest=3) for time, role in enumerate(roles, 1)]
    walks[-1].end = None if was_open else "complete"
    state = route.of(HOST, walks)
    walks[-1].end, state.found, state.states["missing"] = "complete", 900, 1
    started = []
    while walk := state.next_walk(run_started_at=100):
        started.append(walk.role)
        state.walks[walk.role] = walk_at(100 + len(started), walk.role)
    assert (roles[-1] in started) == (not was_open)


@pytest.mark.parametrize(("oldest_copy_at", "is_capped"), [(8999, True), (9001, False)])
def test_a_capped_refresh_is_made_up_for_once_every_thread_is_newer(oldest_copy_at, is_capped):
    state = Coverage.of(HOST, [walk_at(1000, "first"), walk_at(9000, "active", "capped", since=400)])
    state.count("whole", True, True, True, 999, oldest_copy_at)
    state.count("disagrees", True, True, True, 1, 9500)
    state.count("gone", True, False, False, 1, 1000)
    assert state.is_refresh_capped == is_capped
    assert ("--refetch-before 1970-01-01T02:30:00Z" in coverage_line(state)) == is_capped
    assert state.refresh_walk().since == (400 if is_capped else 9000 - LISTING_LAG_SECONDS)
