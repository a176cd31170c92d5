import pytest

from stackcorpus.review.changes import Changes
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import THREADS
from stackcorpus.threads.forgetting import Requests
from stackcorpus.threads.names import digest_of
from support.rows import SITE, answer, assemble_thread, comment, question


def test_added_removed_and_changed_threads(spark):
    def threads(changes):
        base = {"site": "superuser.com", "status": "whole", "tags": []}
        return frame_of(
            spark, [base | {"question_id": n} | row for n, row in changes.items()], THREADS.schema
        )

    before = threads({1: {}, 2: {}, 3: {"title": "Old"}, 4: {}})
    after = threads({1: {}, 3: {"title": "New", "tags": None}, 4: {"status": "none"}, 5: {}})
    assert sorted(tuple(row)[1:] for row in Changes(before, after).threads().collect()) == [
        (2, "removed", []),
        (3, "changed", ["title", "tags"]),
        (4, "removed", []),
        (5, "added", []),
    ]


@pytest.mark.parametrize(
    ("forgotten", "is_shown"),
    [
        ({"kind": "answer", "id": 99}, True),
        ({"kind": "answer", "id": 2, "site": "superuser.com"}, True),
        ({"kind": "answer", "id": 2}, False),
        ({"kind": "comment", "id": 20}, False),
        ({"kind": "user", "id": 7}, False),
        ({"kind": "user", "id": 8, "thread_ids": [1]}, False),
        ({"kind": "user", "id": 8, "name_digests": [digest_of("Sample Asker")]}, False),
    ],
)
def test_a_diff_shows_nothing_that_is_forgotten(spark, forgotten, is_shown):
    before = assemble_thread([question(answers=1), answer(2, comments=1), comment(20, 2)])
    sides = (frame_of(spark, [each], THREADS.schema) for each in (before, assemble_thread([question()])))
    shown = Changes(*sides, Requests.of_rows([{"site": SITE} | forgotten])).diffs()
    assert f"{SITE}/questions/1" in shown
    assert ("-    answer 2" in shown, "Sample Asker" in shown) == (is_shown, is_shown)
