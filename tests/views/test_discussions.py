import pytest

from stackcorpus.views.replies import ReplyJudge
from stackcorpus.views.rules import RULES
from support.views import PASSAGE, SITE, answer, thread

META = f"meta.{SITE}"


def answers(count, **fields):
    return [
        answer(number, **{"body": PASSAGE, "day": f"2020-02-0{number}", "user": number} | fields)
        for number in range(2, 2 + count)
    ]


def reasons(found, rules=RULES):
    return list(map(ReplyJudge(found, rules).reason, found["answers"]))


@pytest.mark.parametrize(
    "fields",
    [
        {"is_community_wiki": True},
        {"user": -1},
        {"tags": ["discussion", "election"]},
        {"answers": answers(4, user=7)},
    ],
)
def test_a_thread_that_collects_entries_is_no_question(fields):
    on_meta = thread(site=META, **fields)
    assert ReplyJudge(on_meta, RULES).question_reason() == "not-a-question"
    assert ReplyJudge(on_meta, set(RULES) - {"not-a-question"}).question_reason() is None
    assert ReplyJudge(thread(**fields), RULES).question_reason() is None


@pytest.mark.parametrize("given", [answers(4), answers(2, user=7)])
def test_many_answers_or_two_by_one_author_are_no_entries(given):
    assert ReplyJudge(thread(1, given, site=META), RULES).question_reason() is None


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"answers": answers(3)}, [None, None, "side-remark"]),
        ({"answers": answers(1, score=4), "score": 10}, ["side-remark"]),
        ({"answers": answers(1, score=5), "score": 10}, [None]),
        ({"answers": answers(1, score=4, accepted=True), "score": 10}, [None]),
        ({"title": "Our new logo", "tags": ["discussion"]}, ["side-remark"]),
        ({"title": "Logo", "tags": ["discussion"], "body": "At https://example.com/?a=1"}, ["side-remark"]),
        ({"title": "新しいロゴはどうですか？", "tags": ["discussion"]}, [None]),
        ({"title": "The logo is missing", "tags": ["bug"]}, [None]),
    ],
)
def test_a_side_remark_on_a_meta_site(fields, expected):
    fields = {"answers": answers(1)} | fields
    assert reasons(thread(site=META, **fields)) == expected
    assert not any(reasons(thread(site=META, **fields), set(RULES) - {"side-remark"}))
    assert not any(reasons(thread(**fields)))


@pytest.mark.parametrize(("second_score", "expected"), [(1, None), (3, "side-remark")])
def test_a_prompt_first_answer_is_no_side_remark_while_it_leads(second_score, expected):
    first, second = answers(2, score=2)
    found = thread(1, [first, second | {"score": second_score}], site=META, score=10)
    assert reasons(found | {"creation_date": first["creation_date"]})[0] == expected
