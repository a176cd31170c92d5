from stackcorpus.review.changes import Changes
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import THREADS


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
