import random

import orjson
import pytest

from stackcorpus.model.record import Answer, Comment, Thread
from support.rows import SITE, answer, assemble_thread, assembled, comment, page, post, question


def ids(thread):
    return [item["answer_id"] for item in thread["answers"]]


def losses(thread):
    return {(loss["kind"], loss["fate"], loss["reason"]): loss["count"] for loss in thread["losses"]}


def test_the_record_has_exactly_the_declared_keys():
    thread = assemble_thread([question(answers=1), answer(2, comments=1), comment(5, 2)])
    record = {key: thread[key] for key in Thread.__annotations__}
    assert record["answers"][0].keys() == Answer.__annotations__.keys()
    assert record["answers"][0]["comments"][0].keys() == Comment.__annotations__.keys()
    assert record["answers"][0]["link"] == f"https://{SITE}/a/2"
    assert record["attribution"] == {"name": "Sample Asker", "url": f"https://{SITE}/users/7"}
    assert 1 <= thread["line_bytes"] / len(orjson.dumps(record)) < 1.15


def test_answers_come_accepted_first_then_by_score_then_by_id_and_comments_by_time():
    rows = [question(answers=4, comments=3, accepted_answer_id=5)]
    rows += [answer(4, score=3), answer(3, score=3), answer(2, score=-1), answer(5, score=-4)]
    rows += [comment(9, 1), comment(8, 1), comment(10, 1, creation_date="2019-01-01T00:00:00Z")]
    thread = assemble_thread(rows)
    assert ids(thread) == [5, 3, 4, 2]
    assert [item["is_accepted"] for item in thread["answers"]] == [True, False, False, False]
    assert [item["comment_id"] for item in thread["comments"]] == [10, 8, 9]


@pytest.mark.parametrize(
    ("accepted", "score", "answered"), [(None, 0, False), (None, 1, True), (2, -1, True), (99, 0, False)]
)
def test_is_answered(accepted, score, answered):
    thread = assemble_thread([question(answers=1, accepted_answer_id=accepted), answer(2, score=score)])
    assert thread["is_answered"] is answered
    assert thread["accepted_answer_id"] == (2 if accepted == 2 else None)


def test_a_deleted_user_keeps_their_credit():
    thread = assemble_thread([question(user_id=None, author_name="user42")])
    assert thread["owner"] == {"user_id": None, "display_name": "[deleted]", "reputation": None}
    assert thread["attribution"] == {"name": "user42", "url": None}


def test_an_answer_seen_on_two_pages_counts_once_with_its_later_comments():
    rows = [
        page("q", 1),
        question("q", answers=3),
        answer(2, "q"),
        answer(3, "q", comments=1),
        comment(7, 3, "q"),
    ]
    rows += [page("p2", 2, "answers", generation="q"), answer(3, "p2", score=9), answer(4, "p2")]
    thread = assemble_thread(rows)
    assert (thread["status"], ids(thread), thread["answers"][0]["comments"]) == ("whole", [3, 2, 4], [])
    assert losses(thread) == {
        ("answers", "held_back", "seen-twice"): 1,
        ("comments", "held_back", "seen-twice"): 1,
    }


@pytest.mark.parametrize(
    ("listed", "status", "total"), [([5, 6, 7], "whole", 3), ([6, 7], "whole", 2), ([5, 6], "partial", 3)]
)
def test_a_list_of_comments_replaces_those_on_the_page(listed, status, total):
    rows = [page("q", 1), question("q", comments=3), comment(5, 1, "q")]
    rows += [page("c", 1, "comments", post_id=1, generation="q"), *(comment(n, 1, "c") for n in listed)]
    thread = assemble_thread(rows)
    assert [item["comment_id"] for item in thread["comments"]] == listed
    assert (thread["status"], thread["comments_total"]) == (status, total)


@pytest.mark.parametrize(
    ("day", "generation", "status"),
    [
        (4, None, "partial"),
        (5, None, "whole"),
        (None, None, "partial"),
        (6, "other", "partial"),
        (6, "q", "whole"),
    ],
)
def test_a_part_counts_only_with_its_own_generation(day, generation, status):
    rows = [
        page("q", 5),
        question("q", answers=1),
        page("p2", day, "answers", generation=generation),
        answer(2, "p2"),
    ]
    assert assemble_thread(rows)["status"] == status


def test_the_earlier_whole_generation_ships_until_the_new_one_is_whole():
    rows = [page("old", 1), question("old", answers=1), answer(2, "old")]
    rows += [page("new", 2), question("new", answers=2), answer(3, "new")]
    assert ids(assemble_thread(rows)) == [2]
    assert ids(assemble_thread([*rows, page("p2", 3, "answers", generation="new"), answer(4, "p2")])) == [
        3,
        4,
    ]


def test_the_posts_of_a_replaced_page_no_longer_count():
    thread = assemble_thread([question("old"), page("new", 2), question("new", answers=1)])
    assert (thread["reason"], thread["inputs"]["questions"]) == ("missing-answers", 1)


@pytest.mark.parametrize(("day", "stated", "source"), [(9, 1, "dump"), (11, 1, "pages"), (11, 2, "dump")])
def test_the_newer_whole_source_ships_and_they_never_mix(day, stated, source):
    thread = assemble_thread(
        [question(answers=1), answer(2), page("q", day), question("q", stated), answer(3, "q")]
    )
    assert (thread["source"], ids(thread)) == (source, [2] if source == "dump" else [3])


@pytest.mark.parametrize(("day", "reason"), [(11, "deleted"), (9, None)])
def test_a_tombstone_beats_only_what_is_older(day, reason):
    assert assemble_thread([question(), page("gone", day, outcome="gone")])["reason"] == reason


def test_a_tombstone_alone_is_no_thread():
    assert assemble_thread([page("gone", 1, outcome="gone")]) is None


def test_a_body_that_lost_code_holds_its_thread_back():
    thread = assemble_thread([question(answers=1), answer(2, conversion_fault="code-lost: block 1")])
    assert (thread["status"], thread["reason"], thread["body_markdown"]) == ("none", "code-lost", None)
    assert thread["losses"][0]["detail"] == f"https://{SITE}/a/2: code-lost: block 1"
    assert thread["fidelity"] == {"checked": 2, "check_failed": 1, "sampled": 0, "sample_failed": 0}


def test_a_quarantined_page_is_named():
    thread = assemble_thread([page("q", 1), post(None, None, "q", problem="truncated: no footer")])
    assert losses(thread) == {("pages", "quarantined", "truncated"): 1}
    assert thread["losses"][0]["detail"] == f"https://{SITE}/questions/1: no footer"


def random_rows(rng):
    rows = []
    for capture in rng.sample([None, "a", "b"], rng.randint(1, 3)):
        rows += [page(capture, rng.randint(1, 20))] if capture else []
        rows += [question(capture, rng.randint(0, 3), rng.randint(0, 2))] * (rng.random() < 0.9)
        rows += [answer(n, capture, rng.randint(0, 1)) for n in rng.sample(range(2, 7), rng.randint(0, 4))]
        rows += [comment(n, rng.randint(1, 7), capture) for n in rng.sample(range(30), rng.randint(1, 6))]
    return rows + [page("gone", rng.randint(1, 20), outcome="gone")] * (rng.random() < 0.2)


def test_every_post_is_accounted_for_whatever_the_order():
    rng = random.Random(3)
    for _ in range(200):
        rows = random_rows(rng)
        thread = assemble_thread(rows)
        for kind in ("question", "answer", "comment"):
            lost = sum(loss["count"] for loss in thread["losses"] if loss["kind"] == f"{kind}s")
            assert thread["in_record"][f"{kind}s"] + lost == sum(row.get("kind") == kind for row in rows)
        assert assemble_thread(rng.sample(rows, len(rows))) == thread


@pytest.mark.parametrize("batch_rows", [1, 7, 100, None])
def test_threads_are_the_same_wherever_the_batches_are_cut(batch_rows):
    rng = random.Random(4)
    groups = [
        [row | {"question_id": number, "site": site} for row in random_rows(rng)]
        for number in range(1, 20)
        for site in (SITE, "superuser.com")
    ]
    rows = [row for group in groups for row in group]
    assert assembled(rows, batch_rows=batch_rows) == [assemble_thread(group) for group in groups]


def test_a_thread_from_the_api_takes_no_part_from_a_page():
    rows = [
        page("api", 1),
        question("api", answers=1, source="api"),
        page("p2", 2, "answers"),
        answer(2, "p2"),
    ]
    thread = assemble_thread(rows)
    assert (thread["source"], thread["reason"], thread["answers"]) == ("api", "missing-answers", [])


def test_a_community_wiki_card_without_a_link_names_a_living_author():
    wiki = {"user_id": None, "author_name": "Sample 5", "is_community_wiki": True}
    rows = [page("q", 1), question("q", answers=1, **wiki), answer(2, "q", **wiki | {"author_name": None})]
    thread = assemble_thread(rows)
    assert thread["owner"] == {"user_id": None, "display_name": "Sample 5", "reputation": None}
    assert thread["answers"][0]["owner"]["display_name"] == "[deleted]"
    assert assemble_thread([question(**wiki)])["owner"]["display_name"] == "[deleted]"  # A dump has every id.
