import pytest

from stackcorpus.model.site_size import SiteSize
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.quality.shrinkage import new_sizes, shrinkage_failures, site_sizes
from support.threads import OTHER_SITE, SITE, frame, lost_row, partial_row, row, thread


def sizes(site=SITE, **kinds):
    """Each kind has its posts in whole threads, in partial threads, and forgotten."""
    given = {"questions": (400,), "answers": (800,), "comments": (1000,)} | kinds
    return {(site, kind): SiteSize(site, kind, *counts) for kind, counts in given.items()}


def failures(last, now, **settings):
    return [str(found) for found in shrinkage_failures(last, now, ValidateSettings(lake="/lake", **settings))]


def test_the_failure_has_the_figures_and_the_setting_that_accepts_them():
    now = sizes(questions=(152,), comments=(0,)) | sizes(OTHER_SITE, questions=(10**6,))
    [message] = failures(sizes() | sizes(OTHER_SITE), now)
    assert f"{SITE} has gone from 400 to 152 threads, from 1,000 to 0 comments." in message
    assert "--max-shrinkage 1 " in message
    assert "--max-shrinkage 0.62 " in failures(sizes(), sizes(questions=(152,)))[0]
    assert not failures(sizes(), sizes(questions=(152,)), max_shrinkage=0.62)
    assert not failures(sizes(), now, max_shrinkage=1)


@pytest.mark.parametrize(
    ("before", "after", "blocks"),
    [(400, 360, 0), (400, 359, 1), (20, 11, 0), (20, 10, 1), (5, 2, 1), (2, 1, 0), (0, 0, 0)],
)
def test_it_blocks_over_a_tenth_and_from_ten_or_when_most_threads_go(before, after, blocks):
    assert len(failures(sizes(questions=(before,)), sizes(questions=(after,)))) == blocks


def test_a_site_that_vanishes_blocks_unless_it_is_left_out():
    last, now = sizes() | sizes(OTHER_SITE), sizes()
    assert f"{OTHER_SITE} has gone from 400 to 0 threads" in failures(last, now)[0]
    assert not failures(last, now, site=[SITE])
    assert not failures(last, now, exclude_site=[OTHER_SITE])
    assert not failures({}, now)


def test_only_what_was_forgotten_since_explains_a_loss():
    assert "to 200 threads (`forget` explains 50)" in failures(sizes(), sizes(questions=(200, 0, 50)))[0]
    assert not failures(sizes(), sizes(answers=(300, 0, 500)))
    assert failures(sizes(answers=(300, 0, 500)), sizes(answers=(100, 0, 500)))


def test_partial_threads_count_on_both_sides_or_on_neither():
    half = sizes(questions=(200, 200))
    assert not failures(half, half)
    assert failures(sizes(), half)
    assert not failures(sizes(), half, include_partial=True)
    assert failures(half, sizes(questions=(200, 0)), include_partial=True)


def test_a_release_records_its_own_sites_and_only_what_changed():
    def recorded(last, now, **settings):
        found = new_sizes(last, last, now, ValidateSettings(lake="/lake", **settings))
        return [(size.site, size.kind, size.whole) for size in found]

    last = sizes() | sizes(OTHER_SITE)
    assert recorded(last, last) == []
    assert recorded(last, sizes(answers=(900,)), site=[SITE]) == [(SITE, "answers", 900)]
    assert (OTHER_SITE, "questions", 0) in recorded(last, sizes())


def test_sites_are_measured_from_the_table(spark):
    gone = lost_row(3, kind="answers", fate="held_back", reason="forgotten")
    found = site_sizes(
        frame(spark, [row(thread(1)), partial_row(2), gone, lost_row(4), lost_row(None, None)])
    )
    assert found == sizes(questions=(1, 1), answers=(2, 2, 1), comments=(3, 3))
