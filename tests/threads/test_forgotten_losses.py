"""The lists of losses give links, so whatever `forget` covers must count as forgotten and as nothing else."""

import pytest

from stackcorpus.threads.forgetting import Forgotten
from support.rows import answer, assemble_thread, comment, page, question

BAD = {"problem": "bad-value: Score"}
HELPER = {"user_id": 8, "author_name": "Sample Helper"}
UNREADABLE = {"outcome": "unreadable", "problem": "cut-short: no end"}


def losses(rows, kind, item):
    forgotten = Forgotten()
    forgotten.add(kind, item)
    thread = assemble_thread(rows, forgotten)
    assert sum(thread["inputs"].values()) >= sum(loss["count"] for loss in thread["losses"]) > 0
    return {(loss["fate"], loss["reason"], loss["detail"] is not None) for loss in thread["losses"]}


@pytest.mark.parametrize("request_", [("question", 1), ("user-posts", 7)])
@pytest.mark.parametrize(
    "rows",
    [
        [question(answers=1), answer(2, **BAD, **HELPER)],
        [question(**BAD), answer(2, **HELPER)],
        [question(), page("gone", 20, outcome="gone")],
        [question(), page("bad", 20, **UNREADABLE)],
    ],
    ids=["damaged answer", "damaged question", "deleted since", "damaged page"],
)
def test_a_forgotten_thread_has_no_other_loss(rows, request_):
    assert losses(rows, *request_) == {("held_back", "forgotten", False)}


def test_a_forgotten_question_that_was_never_read_is_not_named():
    assert losses([page("bad", 20, **UNREADABLE)], "question", 1) == {("held_back", "forgotten", False)}
    assert losses([answer(2)], "question", 1) == {("held_back", "forgotten", False)}


@pytest.mark.parametrize("request_", [("answer", 2), ("user-posts", 8)])
def test_what_is_damaged_under_a_forgotten_answer_is_not_named(request_):
    rows = [question(answers=1), answer(2, **HELPER), comment(5, 2, **BAD)]
    rows.append(page("list", 20, "comments", post_id=2, **UNREADABLE))
    assert losses(rows, *request_) == {("held_back", "forgotten", False)}


def test_a_forgotten_comment_of_no_known_question_is_not_named():
    assert {loss[1] for loss in losses([comment(5, 9, question_id=None)], "comment", 5)} == {"forgotten"}


def test_other_damage_in_the_thread_is_still_listed():
    rows = [question(answers=2), answer(2, **HELPER), answer(3, **BAD)]
    assert losses(rows, "answer", 2) == {
        ("held_back", "forgotten", False),
        ("quarantined", "bad-value", True),
    }
