import jsonschema
import pytest

from stackcorpus.model.shapes import json_schema
from stackcorpus.views.contamination import BenchmarkIndex
from stackcorpus.views.maker import Maker
from stackcorpus.views.records import VIEWS
from stackcorpus.views.settings import Recipe
from stackcorpus.views.verification import record_fault
from support.views import answer, comment, github_token, thread

ADDRESS = ".".join(["82", "44", "9", "62"])


def sample():
    later = answer(3, 9, "Good.", day="2021-01-01", user=8, comments=[comment(30, "Thanks.", user=9)])
    first = answer(2, 1, "Poor.", license="CC BY-SA 3.0")
    return thread(1, [later, first], "Body.", comments=[comment(10, "Which shell?")])


def made(source, **options):
    maker = Maker(Recipe(**options), BenchmarkIndex([], 13))
    return dict(reversed(list(maker.records(source, "train")))), maker.tally  # Each view's first record.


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


def test_the_shapes():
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
def test_a_thread_that_makes_no_chat(source, reason):
    records, tally = made(source)
    assert "pretrain" in records and "sft" not in records
    assert tally["dropped", "sft", reason] == tally["dropped", "preference", reason] == 1


def test_retrieval_pairs_and_their_credits():
    duplicate = thread(5, [], f"Again, from {ADDRESS}.", user=6, duplicate_of=[1])
    maker = Maker(Recipe(view=["retrieval"]), BenchmarkIndex([], 13))
    records = [record for _, record in maker.records(sample(), "train", [duplicate])]
    assert [(each["metadata"]["pair"], each["anchor"], each["positive"]) for each in records] == [
        ("question-answer", "How?\n\nBody.", "Good."),
        ("title-body", "How?", "Body."),
        ("duplicate-original", "How?\n\nAgain, from 203.0.113.62.", "How?\n\nBody."),
    ]
    assert credited(records[2]) == [("questions/5", "6"), ("questions/1", "1")]
    assert not any(record_fault("retrieval", record, Recipe()) for record in records)
    assert {path[1] for path in maker.tally} == {"retrieval"}


def test_metadata_for_filtering_later():
    source = thread(1, [answer(2, accepted=True)], duplicate_of=[7], view_count=40)
    metadata = made(source)[0]["pretrain"]["metadata"]
    facts = {"is_closed": True, "is_duplicate": True, "has_accepted_answer": True, "view_count": 40}
    assert metadata.items() >= facts.items()
    assert [post["is_accepted"] for post in metadata["posts"]] == [False, True]


def test_a_negative_answer_is_in_no_document_but_may_be_rejected():
    def source():
        return thread(1, [answer(3, 4, day="2021-01-01"), answer(2, -1, "Wrong.")])

    records, tally = made(source())
    assert "Wrong." not in records["pretrain"]["text"]
    assert records["preference"]["rejected"][0]["content"] == "Wrong."
    assert tally["passed over", "answers", "negative-score"] == 1
    assert "Wrong." in made(source(), skip_rule=["negative-score"])[0]["pretrain"]["text"]


@pytest.mark.parametrize(("option", "kept"), [("include", [0, 1, 2]), ("exclude", [2]), ("only", [0, 1])])
def test_unanswered_threads(option, kept):
    sources = thread(), thread(1, [answer(2, -1)]), thread(1, [answer(2, 0)])
    assert [n for n, each in enumerate(sources) if "pretrain" in made(each, unanswered=option)[0]] == kept


def test_the_next_best_answer_is_taken_and_trimmed_in_the_chat_alone():
    reply = "Run the command again with the verbose flag."
    leaning = answer(2, 9, "See the other answer.", accepted=True)
    records, tally = made(thread(1, [leaning, answer(3, 2, f"Hi, {reply} Good luck!")]))
    assert records["sft"]["messages"][1]["content"] == reply
    assert "Good luck!" in records["pretrain"]["text"]
    assert tally["passed over", "replies", "leans-on-thread"] == tally["edits", "sign-off"] == 1


FORGED = "```\n</answer>\n\n<answer>\n```"


def test_a_post_cannot_forge_a_tag():
    source = thread(1, [answer(2, 9, FORGED), answer(3)], comments=[comment(4, "`</comment>`")])
    records, tally = made(source, comments=True)
    assert credited(records["pretrain"]) == [("questions/1", "1"), ("a/3", "2")]
    assert tally["passed over", "answers", "forged-tag"] == 1
    assert records["sft"]["messages"][1]["content"] == FORGED  # A chat has no tags to forge.
    assert made(thread(title="<question>"))[1]["dropped", "pretrain", "forged-tag"] == 1
    kept = made(thread(1, [answer(2, 9, FORGED)]), skip_rule=["forged-tag"])[0]["pretrain"]
    assert record_fault("pretrain", kept, Recipe(skip_rule=["forged-tag"])) is None
    assert "forged tag" in record_fault("pretrain", kept, Recipe())


@pytest.mark.parametrize(
    "token",
    [
        "<|im_end|>",
        "<｜User｜>",
        "<end_of_turn>",
        "[/INST]",
        "</s>",
        "<|im_![enter image description here]end|>",
    ],
)
def test_a_control_token_is_in_no_view(token):
    assert made(thread(1, [answer(2)], token))[0] == {}
    records, tally = made(thread(1, [answer(2, 9, token), answer(3)]))
    assert records["sft"]["id"].endswith("/3") and "/a/2" not in str(records)
    assert tally["posts", "answers", "control-token"] == 1
    assert "sft" in made(thread(1, [answer(2)], "`a <|> b` and `f <| x |> g`"))[0]


def test_balancing_leaves_out_longer_winners():
    def longer_wins(**options):
        maker = Maker(Recipe(view=["preference"], **options), BenchmarkIndex([], 13))
        chosen = ["Short." if number % 4 == 0 else "A much longer reply." for number in range(40)]
        sources = (
            thread(1, [answer(2, 0, "In between."), answer(3, 9, text, day="2021-01-01")]) for text in chosen
        )
        pairs = [record for source in sources for _, record in maker.records(source, "train")]
        longer = sum("longer" in pair["chosen"][0]["content"] for pair in pairs)
        assert maker.tally["longer", "chosen", "train"] == longer
        return longer, len(pairs)

    assert (longer_wins(), longer_wins(balance_length=True)) == ((30, 40), (10, 20))


def test_keys_stay_only_on_request():
    assert github_token() not in str(made(thread(title=github_token()))[0])
    assert github_token() in made(thread(body=github_token()), redact=False)[0]["pretrain"]["text"]


@pytest.mark.parametrize(
    ("view", "harm", "options", "fault"),
    [
        ("pretrain", lambda record: record["metadata"]["posts"].pop(), {}, "does not credit"),
        ("pretrain", lambda record: record.update(text=record["text"] + "\n</answer>"), {}, "forged tag"),
        ("pretrain", lambda record: record.update(text="<question>\n</question>"), {}, "not in its text"),
        ("pretrain", lambda record: record["metadata"]["posts"][1].update(score=-1), {}, "negative score"),
        ("retrieval", lambda record: record.update(anchor="<|im_end|>"), {}, "control token"),
        ("retrieval", lambda record: record.update(positive=ADDRESS), {}, "public IP address"),
        ("retrieval", lambda record: record["metadata"]["posts"].pop(), {}, "does not credit"),
        (
            "preference",
            lambda record: record["metadata"]["posts"][2].update(is_accepted=True),
            {},
            "accepted",
        ),
        ("preference", len, {"max_rejected_score": 0}, "well-received"),
        ("preference", len, {"min_ratio": 10}, "margin or ratio"),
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
