import pytest

from stackcorpus.network.mathjax import Delimiters
from stackcorpus.threads.forgetting import Forgotten, Requests
from stackcorpus.threads.names import digest_of, spellings_of, without_names
from support.rows import SITE, answer, assemble_thread, comment, page, question


def thread_without(kind, item, body="Why?"):
    helper = {"user_id": 8, "author_name": "Sample Helper"}
    rows = [question(answers=2, comments=2, accepted_answer_id=2, body_markdown=body)]
    rows += [answer(2, comments=1, score=5, **helper), comment(20, 2), answer(3)]
    rows += [comment(21, 1, **helper), comment(22, 1, parent_comment_id=21)]
    forgotten = Forgotten()
    forgotten.add(kind, item)
    return assemble_thread(rows, forgotten)


def test_a_forgotten_answer_takes_its_comments_and_the_totals_follow():
    thread = thread_without("answer", 2)
    assert (thread["status"], thread["answer_count"], thread["answers_total"]) == ("whole", 1, 1)
    assert (thread["accepted_answer_id"], thread["is_answered"]) == (None, False)
    assert [(loss["kind"], loss["reason"]) for loss in thread["losses"]] == [
        ("answers", "forgotten"),
        ("comments", "forgotten"),
    ]


def test_a_reply_outlives_a_forgotten_comment():
    thread = thread_without("comment", 21)
    assert [(item["comment_id"], item["parent_comment_id"]) for item in thread["comments"]] == [(22, None)]
    assert (thread["status"], thread["comments_total"]) == ("whole", 1)


@pytest.mark.parametrize(("kind", "item"), [("question", 1), ("user-posts", 7)])
def test_a_forgotten_question_takes_the_thread(kind, item):
    thread = thread_without(kind, item)
    assert (thread["status"], thread["reason"], thread.get("title")) == ("none", "forgotten", None)


def test_a_forgotten_user_keeps_their_posts_unless_asked():
    kept = thread_without("user", 8)
    assert kept["answers"][0]["owner"] == {"user_id": None, "display_name": "[deleted]", "reputation": None}
    assert kept["answers"][0]["attribution"] == {"name": None, "url": None}
    assert "Helper" not in str(kept)
    assert thread_without("user-posts", 8)["in_record"] == {"questions": 1, "answers": 1, "comments": 1}


@pytest.mark.parametrize("kind", ["user", "user-posts"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("@SampleHelper, @sample: thanks", "@[deleted], @[deleted]: thanks"),
        ("As Sample Helper's answer says", "As [deleted]'s answer says"),
        (f"See [them](https://{SITE}/users/8/sample-helper).", "See [deleted]."),
        (f"See <https://{SITE}/users/8/sample-helper>", "See [deleted]"),
        ("It is $5, @SampleHelper, not $10", "It is $5, @[deleted], not $10"),
        ("@Sampleさん、Sample Helperさんの回答", "@[deleted]さん、[deleted]さんの回答"),
        ("> As Sample\n> Helper and Sample\xa0Helper say", "> As [deleted] and [deleted] say"),
        ("Sample Helper: see Sample Helper(2010)", "[deleted]\\: see [deleted]\\(2010)"),
        (f"See <HTTP://{SITE.upper()}/u/8>", "See [deleted]"),
        ("Hope it helps. -Sample Helper", "Hope it helps. -[deleted]"),
        ("A stray ` here\n\nSample Helper said `x`", "A stray ` here\n\n[deleted] said `x`"),
        (f"See <http://www.{SITE}/u/8>", "See [deleted]"),
        ("See <https://superuser.com/users/8/other>", None),
        (f"See [me](https://{SITE}/users/88/x)", None),
        ("A Sample of `Sample Helper` and\n\n```\n@sample\n```", None),
    ],
)
def test_others_no_longer_name_a_forgotten_user(kind, body, expected):
    assert thread_without(kind, 8, body)["body_markdown"] == (expected or body)


def test_a_name_inside_a_formula_stays():
    assert without_names("$Max$ by Max", Delimiters.DOLLAR, ["Max"]) == "$Max$ by [deleted]"


def test_a_user_stays_forgotten_after_their_account_is_deleted():
    forgotten = Forgotten()
    forgotten.add("user-posts", 8)
    thread = assemble_thread([question(answers=1), answer(2, user_id=None, author_name="user8")], forgotten)
    assert (thread["status"], thread["answers"]) == ("whole", [])


FLAIR = (
    f'![profile for Sample Helper at Cooking](https://{SITE}/users/flair/8.png "profile for Sample Helper")'
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"[{FLAIR}](https://{SITE}/users/8/sample-helper)", "[deleted]"),
        (f"Mine: {FLAIR}", "Mine: [deleted]"),
        (f"[{FLAIR}](https://{SITE}/questions/6)", f"[[deleted]](https://{SITE}/questions/6)"),
        (f"See [A secret \\[closed\\]](https://{SITE}/questions/5/a-secret).", "See [deleted]."),
        (f'See [A secret [closed]](http://{SITE}/questions/5/a-secret/7#7 "A secret")', "See [deleted]"),
        (
            f"See https://{SITE}/q/5/3, or <https://{SITE}/questions/5/a-secret>.",
            "See [deleted], or [deleted].",
        ),
        (f"See [another](https://{SITE}/questions/55/another)", None),
        ("See [another](https://superuser.com/questions/5/another)", None),
        (f"`https://{SITE}/questions/5`", None),
    ],
)
def test_no_site_links_to_what_is_forgotten(body, expected):
    requests = Requests.of_rows({"site": SITE, "kind": k, "id": n} for k, n in [("question", 5), ("user", 8)])
    assert requests.without_links(body, "cooking.meta.stackexchange.com") == (expected or body)


def test_a_network_profile_loses_the_name_in_its_text_and_its_slug():
    body = "[profile for Sample Helper](https://stackexchange.com/users/77/sample-helper)"
    expected = "[profile for [deleted]](https://stackexchange.com/users/77)"
    assert thread_without("user", 8, body)["body_markdown"] == expected


@pytest.mark.parametrize("name", ["Sample Helper", "s_helper*", "Jo", "山田 太郎"])
def test_digests_keep_a_name_out_that_the_lake_no_longer_has(name):
    escaped = name.replace("_", r"\_").replace("*", r"\*")
    body = f"@{escaped.replace(' ', '').upper()}, as ({escaped}) says: x@{escaped}. `{name}` Joe"

    def shipped(signature, digests):
        forgotten = Forgotten()
        forgotten.add("user", 8, digests)
        rows = [question(answers=1, body_markdown=body), answer(2, **signature)]
        return assemble_thread(rows, forgotten)["body_markdown"]

    expected = shipped({"user_id": 8, "author_name": name}, [])
    assert expected.startswith("@[deleted], ") and expected.endswith(f"x@[deleted]. `{name}` Joe")
    digests = set(map(digest_of, spellings_of(name)))
    assert shipped({"user_id": 8, "author_name": None}, digests) == expected
    assert shipped({"user_id": None, "author_name": "user8"}, digests) == expected


def test_a_name_goes_from_the_title_too():
    forgotten = Forgotten()
    forgotten.add("user", 8)
    rows = [
        question(answers=1) | {"title": "Is Sample Helper right?"},
        answer(2, user_id=8, author_name="Sample Helper"),
    ]
    assert assemble_thread(rows, forgotten)["title"] == "Is [deleted] right?"


def test_a_community_wiki_post_of_that_name_is_unsigned_and_never_removed():
    forgotten = Forgotten()
    forgotten.add("user-posts", 8, set(map(digest_of, spellings_of("Chris"))))
    thread = assemble_thread([question(user_id=None, author_name="Chris", is_community_wiki=True)], forgotten)
    assert (thread["status"], thread["attribution"]["name"]) == ("whole", None)


def test_what_a_request_knew_holds_when_the_user_has_left_the_thread():
    known = {
        "name_digests": [digest_of("Sample Helper")],
        "thread_ids": [1],
        "post_ids": [2],
        "comment_ids": [20],
    }
    forgotten = Requests.of_rows([{"site": SITE, "kind": "user-posts", "id": 8} | known]).of(SITE)
    unowned = {"user_id": None, "author_name": "anon"}
    asked = question(answers=1, comments=1, body_markdown="Sample Helper says so")
    thread = assemble_thread([asked, answer(2, **unowned), comment(20, 1, **unowned)], forgotten)
    assert (thread["body_markdown"], thread["answers"], thread["comments"]) == ("[deleted] says so", [], [])
    elsewhere = assemble_thread([asked | {"question_id": 9, "post_id": 9}], forgotten)
    assert elsewhere["body_markdown"] == "Sample Helper says so"


@pytest.mark.parametrize(("thread_id", "credited"), [(1, None), (9, "Sample Helper")])
def test_a_post_that_lost_its_users_id_is_unsigned_only_where_they_had_posted(thread_id, credited):
    known = {"name_digests": [digest_of("Sample Helper")], "thread_ids": [thread_id]}
    forgotten = Requests.of_rows([{"site": SITE, "kind": "user", "id": 8} | known]).of(SITE)
    thread = assemble_thread([question(user_id=None, author_name="Sample Helper")], forgotten)
    assert thread["attribution"]["name"] == credited


@pytest.mark.parametrize("day", [5, 20])
def test_without_its_request_an_erased_thread_comes_back_with_another_copy(day):
    erased = [question(answers=1, erasure="post"), answer(2, erasure="post")]
    assert assemble_thread([*erased, comment(20, 1)])["reason"] == "forgotten"
    thread = assemble_thread([*erased, page("new", day), question("new", answers=1), answer(2, "new")])
    assert (thread["status"], thread["answers"][0]["body_markdown"]) == ("whole", "answer 2")
