import jsonschema
import pytest

from stackcorpus.model.shapes import json_schema
from stackcorpus.views.contamination import BenchmarkIndex
from stackcorpus.views.maker import Maker
from stackcorpus.views.records import VIEWS
from stackcorpus.views.settings import Recipe
from stackcorpus.views.verification import record_fault
from support.views import answer, comment, github_token, thread


def sample():
    later = answer(3, 9, "Good.", day="2021-01-01", user=8, comments=[comment(30, "Thanks.", user=9)])
    first = answer(2, 1, "Poor.", license="CC BY-SA 3.0")
    return thread(1, [later, first], "Body.", comments=[comment(10, "Which shell?")])


def made(source, **options):
    maker = Maker(Recipe(**options), BenchmarkIndex([], 13))
    return dict(maker.records(source, "train")), maker.tally


def credited(record):
    return [
        (post["link"].partition(".com/")[2], post["attribution"]["name"][-1])
        for post in record["metadata"]["posts"]
    ]


def test_a_document_marks_and_credits_each_post():
    record = made(sample(), comments=True)[0]["pretrain"]
    assert record["text"] == (
        "<question>\nHow?\n\nBody.\n</question>\n\n<comment>\nWhich shell?\n</comment>\n\n"
        "<answer>\nGood.\n</answer>\n\n<comment>\nThanks.\n</comment>\n\n<answer>\nPoor.\n</answer>"
    )
    assert credited(record) == [
        ("questions/1", "1"),
        ("posts/comments/10", "3"),
        ("a/3", "8"),
        ("posts/comments/30", "9"),
        ("a/2", "2"),
    ]
    assert record["metadata"]["posts"][-1]["license_url"] == "https://creativecommons.org/licenses/by-sa/3.0/"


def test_the_three_shapes():
    records, _ = made(sample())
    asked = {"role": "user", "content": "How?\n\nBody."}
    good, poor = ({"role": "assistant", "content": text} for text in ("Good.", "Poor."))
    assert "comment" not in records["pretrain"]["text"]
    assert records["sft"]["messages"] == [asked, good]
    assert [records["preference"][key] for key in ("prompt", "chosen", "rejected")] == [
        [asked],
        [good],
        [poor],
    ]
    assert credited(records["preference"]) == [("questions/1", "1"), ("a/3", "8"), ("a/2", "2")]
    for view, record in records.items():
        jsonschema.validate(record, json_schema(VIEWS[view].shape))
        assert record_fault(view, record, Recipe()) is None


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (thread(), "no-answer"),
        (thread(answers=[answer(2, user=-2)]), "answers-filtered"),
        (thread(1, [answer(2)], "![](https://i.sstatic.net/a.png)"), "question-rests-on-image"),
    ],
)
def test_a_thread_that_makes_only_a_document(source, reason):
    records, tally = made(source)
    assert list(records) == ["pretrain"]
    assert tally["dropped", "sft", reason] == tally["dropped", "preference", reason] == 1


def test_keys_stay_only_on_request():
    assert github_token() not in str(made(thread(title=github_token()))[0])
    assert github_token() in made(thread(body=github_token()), redact=False)[0]["pretrain"]["text"]


@pytest.mark.parametrize(
    ("view", "harm", "options", "fault"),
    [
        ("pretrain", lambda record: record["metadata"]["posts"].pop(), {}, "does not credit"),
        ("sft", lambda record: record["metadata"]["posts"].pop(), {}, "does not credit"),
        ("preference", lambda record: record["rejected"].clear(), {}, "does not credit"),
        ("sft", lambda record: record["messages"][1].update(content=github_token()), {}, "a credential"),
        ("pretrain", len, {"license": ["4.0"]}, "licence that was filtered out"),
        ("sft", len, {"min_answer_score": 10}, "scores too low"),
        ("preference", len, {"min_margin": 9}, "too small a margin"),
        (
            "preference",
            lambda record: record["metadata"]["posts"][2].update(creation_date="2022-01-01T00:00:00Z"),
            {},
            "not the later one",
        ),
    ],
)
def test_verify_sees_a_broken_promise(view, harm, options, fault):
    record = made(sample())[0][view]
    harm(record)
    assert fault in record_fault(view, record, Recipe(**options))
