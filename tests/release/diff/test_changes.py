import pytest

from stackcorpus.release.diff.changes import kinds_of_change, posts_by_link
from support.views import answer, comment, thread

OLD = thread(1, [answer(2, 1, comments=[comment(7)]), answer(3, 0)])
FIRST, SECOND = OLD["answers"]


@pytest.mark.parametrize(
    ("new", "kinds"),
    [
        (OLD, ""),
        (OLD | {"view_count": 9, "view_count_is_exact": False, "snapshot_date": None}, "counters"),
        (OLD | {"owner": OLD["owner"] | {"reputation": 50}}, "counters"),
        (OLD | {"answers": [SECOND, FIRST | {"score": -1}], "is_answered": False}, "counters"),
        (OLD | {"owner": OLD["owner"] | {"reputation": None, "user_id": None}}, "author"),
        (OLD | {"title": "Why?", "tags": [], "quality": None}, "title tags quality"),
        (OLD | {"answers": [FIRST, SECOND | {"body_markdown": "Edited.", "score": 4}]}, "edited counters"),
        (OLD | {"answers_total": 3}, "totals"),
        (thread(1, [FIRST]), "answer-removed"),
        (thread(1, [FIRST, SECOND], comments=[comment(8)]), "comment-added"),
        (thread(1, [answer(2, 1), SECOND], comments=[comment(7)]), "comment-moved totals"),
        (thread(1, [FIRST | {"is_accepted": True}, SECOND]), "accepted-answer"),
    ],
)
def test_the_kinds_of_change(new, kinds):
    assert kinds_of_change(posts_by_link(OLD), posts_by_link(new)) == set(kinds.split())
