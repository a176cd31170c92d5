import heapq
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from stackcorpus.views import answers as module
from stackcorpus.views.answers import Candidates
from stackcorpus.views.settings import Recipe
from support.views import answer

LINK, IMAGE = "link-only", "rests-on-image"  # As a body, each stands for an answer that was judged so.


def candidates(answers, options):
    judged = [(each, text if (text := each["body_markdown"]) in (LINK, IMAGE) else None) for each in answers]
    return Candidates(judged, Recipe(**options))


def best(*answers, **options):
    found = candidates(answers, options).best()
    return found if isinstance(found, str) else found["answer_id"]


def pairs(*answers, **options):
    found = candidates(answers, options).pairs()
    return found if isinstance(found, str) else [(a["answer_id"], b["answer_id"]) for a, b in found]


def dated(number, score, body=None):
    return answer(number, score, body, day=f"2020-02-{number:02}")


def test_the_best_answer():
    answers = answer(1, 2, accepted=True), answer(2, 9), answer(3, 9)
    assert best(*answers) == 1
    assert best(*answers, best_answer="score") == 2
    assert best(*answers, min_answer_score=3) == 2
    assert best(answer(1, 50, LINK, accepted=True), answer(2, 1)) == 2


def test_why_there_is_no_best_answer():
    assert best() == "no-answer"
    assert best(answer(1, 0, accepted=True), answer(2, None)) == "low-answer-score"
    assert best(answer(1, 3, LINK), answer(2, 0)) == "link-only"
    assert best(answer(1, 3, IMAGE)) == "rests-on-image"


def test_the_chosen_answer_is_the_later_one():
    assert pairs(dated(1, 1), dated(2, 3)) == [(2, 1)]
    assert pairs(dated(1, 3), dated(2, 1)) == "chosen-not-later"
    assert pairs(answer(1, 1), answer(2, 3)) == "chosen-not-later"
    assert pairs(dated(1, 3), dated(2, 1), chosen_later=False) == [(1, 2)]


def test_pairs_need_a_margin_and_two_usable_texts():
    assert pairs(dated(1, 2), dated(2, 3)) == "small-margin"
    assert pairs(dated(1, 3), dated(2, 3), min_margin=1) == "small-margin"
    assert pairs(dated(1, -5), dated(2, 0)) == "low-answer-score"
    assert pairs(dated(1, 1)) == "fewer-than-two-answers"
    assert pairs(dated(1, None), dated(2, 9)) == "fewer-than-two-usable-answers"
    assert pairs(dated(1, 1), dated(2, 9, IMAGE)) == "fewer-than-two-usable-answers"
    assert pairs(dated(1, 1, "Same."), dated(2, 9, "Same.")) == "fewer-than-two-usable-answers"


def test_the_cap_keeps_the_widest_margins():
    answers = dated(1, 0), dated(2, 2), dated(3, 5), dated(4, 30)
    assert pairs(*answers) == [(4, 1), (4, 2), (4, 3)]
    assert len(pairs(*answers, max_pairs=10)) == 6


def test_the_chosen_answer_leads_by_ratio_too():
    assert pairs(dated(1, 5), dated(2, 9)) == "not-clearly-better"
    assert pairs(dated(1, 5), dated(2, 10)) == pairs(dated(1, 5), dated(2, 9), min_ratio=1.5) == [(2, 1)]


def test_a_good_answer_is_never_the_rejected_one():
    assert pairs(dated(1, 100), dated(2, 900)) == "no-answer-to-reject"
    assert pairs(dated(1, 100), dated(2, 900), skip_rule=["well-received"]) == [(2, 1)]
    accepted = answer(1, 1, accepted=True), dated(2, 9)
    assert pairs(*accepted, best_answer="score") == "no-answer-to-reject"
    assert pairs(*accepted, skip_rule=["accepted"]) == "no-answer-to-reject"  # It is the chat target too.
    assert pairs(*accepted, skip_rule=["accepted", "chat-target"]) == [(2, 1)]


@settings(max_examples=300, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(-4, 14), st.integers(1, 5))), st.booleans(), st.integers(1, 4))
def test_the_margins_are_those_of_trying_every_pair(posts, chosen_later, cap):
    answers = [answer(number, score, day=f"2020-02-0{day}") for number, (score, day) in enumerate(posts)]
    margins = [
        score - other
        for (score, day), (other, other_day) in permutations(posts, 2)
        if score >= max(1, other + 2, other * 2) and other <= 5 and (day > other_day or not chosen_later)
    ]
    found = pairs(*answers, chosen_later=chosen_later, max_pairs=cap)
    found = [] if isinstance(found, str) else [posts[chosen][0] - posts[other][0] for chosen, other in found]
    assert found == heapq.nlargest(cap, margins)


def test_the_pairs_that_are_tried_grow_with_the_answers(monkeypatch):
    tried, judge = [], module.is_clearly_better
    monkeypatch.setattr(module, "is_clearly_better", lambda *given: tried.append(1) or judge(*given))
    assert (
        len(pairs(*(answer(number, number % 50, day=f"{2000 + number}-01-01") for number in range(2000))))
        == 3
    )
    assert len(tried) <= 4 * 2000
