import gzip
import json
import random
import re
import time
from dataclasses import asdict

import pyarrow as pa
import pytest
from lxml.html import fromstring

from stackcorpus.model.posts import Post
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.pages import Move, PageError, identify, parse_page
from support.api_items import SITE, item


def read(question, url=None):
    return parse_page(json.dumps(question).encode(), url)


def test_a_question_is_read_with_its_answers_and_comments():
    page = read(item())
    assert (page.source, page.kind, page.url) == ("api", "question", f"https://{SITE}/questions/10")
    order = [("question", 10, None), ("comment", 10, 100), ("answer", 11, None)]
    assert [(post.kind, post.post_id, post.comment_id) for post in page.posts] == order
    question, comment, answer = page.posts
    assert (question.title, question.author_name) == ("Is <b> &amp; “crème” safe?", "Zoë")
    assert (question.creation_date, question.user_id, question.reputation) == ("2020-09-13T12:26:40Z", 7, 15)
    assert (question.comments_total, answer.comments_total, question.answers_total) == (1, 0, 1)
    assert (question.is_closed, question.is_locked, question.is_protected) == (False, False, False)
    assert comment.body == "Use <code>a &lt; b</code>."
    assert (answer.user_id, answer.author_name, answer.is_accepted) == (None, "user9", True)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Duplicate", "duplicate"),
        ("exact duplicate", "duplicate"),
        ("Not suitable for this site", "off-topic"),
        ("off topic", "off-topic"),
        ("Needs details or clarity", "unclear"),
        ("unclear what you&#39;re asking", "unclear"),
        ("Needs more focus", "too-broad"),
        ("Opinion-based", "opinion-based"),
        ("A new reason", "other"),
    ],
)
def test_why_a_question_was_closed(words, reason):
    question = read(item(closed_date=0, closed_reason=words)).posts[0]
    assert (question.is_closed, question.closed_date) == (True, "1970-01-01T00:00:00Z")
    assert question.closed_reason == reason


def test_the_originals_of_a_duplicate_and_the_target_of_a_migration():
    details = {"original_questions": [{"question_id": 3}, {"question_id": 2}]}
    question = read(item(closed_date=5, closed_reason="重複", closed_details=details)).posts[0]
    assert (question.closed_reason, question.duplicate_of) == ("duplicate", [3, 2])
    moved = {"question_id": 4, "other_site": {"site_url": "https://superuser.com"}}
    assert read(item(migrated_to=moved)).moved == Move("migrated", "superuser.com", 4)


def test_a_profile_link_stands_in_for_a_missing_user_id():
    assert read(item(owner={"display_name": "A", "link": f"https://{SITE}/users/5/a"})).posts[0].user_id == 5


def test_half_an_emoji_does_not_cost_the_thread():
    question = read(item(body="a \ud83d", owner={"display_name": "\ud83d😀", "link": ""})).posts[0]
    assert (question.body, question.author_name) == ("a \ufffd", "\ufffd😀")


def test_counts_are_those_of_the_reply():
    assert read(item(comment_count=None)).posts[0].comments_total is None
    assert read(item(comment_count=4)).posts_with_hidden_comments == [10]


@pytest.mark.parametrize(
    ("changes", "reason", "named"),
    [
        ({"body": None}, "no-body", "`body`"),
        ({"comments": [{"comment_id": 1, "creation_date": 1}]}, "no-body", "`comments.body`"),
        ({"answer_count": None}, "missing-field", "`answer_count`"),
        ({"score": "a secret"}, "unsupported-markup", "`score`"),
        ({"answer_id": 11}, "unsupported-markup", "answers"),
        ({"link": None}, "unknown-address", "`link`"),
    ],
)
def test_a_refusal_names_its_cause(changes, reason, named):
    with pytest.raises(PageError) as refusal:
        read(item(**changes))
    assert refusal.value.reason == reason
    assert named in refusal.value.detail
    assert "secret" not in refusal.value.detail


def test_a_question_without_a_body_or_a_link_is_still_identified_by_its_address():
    found = identify(json.dumps(item(body=None, link=None)), f"https://{SITE}/questions/10")
    assert (found.site, found.question_id) == (SITE, 10)


def test_any_damaged_value_gives_a_refusal_or_posts_that_can_be_stored():
    rng, outcomes = random.Random(1), set()
    for _ in range(500):
        question = item()
        part = rng.choice([question, question["owner"], *question["answers"], *question["comments"]])
        part[rng.choice(list(part))] = rng.choice([None, "", "x", -1, 2**63, 1.5, [], [None], {}, True])
        try:
            posts = read(question).posts
        except PageError as error:
            assert "failed with" not in error.detail
            outcomes.add("refused")
        else:
            pa.Table.from_pylist(list(map(asdict, posts)), arrow_schema(Post))
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


REASONS = {
    "Duplicate": "duplicate",
    "exact duplicate": "duplicate",
    "Not suitable for this site": "off-topic",
    "Needs details or clarity": "unclear",
    "Needs more focus": "too-broad",
    "Opinion-based": "opinion-based",
}


def plain(escaped):
    return fromstring(f"<p>{escaped}</p>").text_content()


def second_reading(given, kind, under):
    """Every field of a post, by other means than the reader's."""
    owner = given["owner"]
    profile = re.search(r"/users/(-?\d+)", owner.get("link", ""))
    fields = {
        name: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(given[name]))
        for name in given.keys() & Post.__annotations__.keys()
        if name.endswith("_date")
    }
    fields |= {"kind": kind, "post_id": under, "body": given["body"], "score": given["score"]}
    fields |= {"user_id": profile and int(profile[1]), "reputation": profile and owner["reputation"]}
    fields |= {"author_name": plain(owner["display_name"]), "stated_license": given.get("content_license")}
    fields |= {name: given.get(name) for name in ("comment_id", "is_accepted", "accepted_answer_id")}
    if kind != "comment":
        fields["comments_total"] = given.get("comment_count")
        fields["is_community_wiki"] = "community_owned_date" in given
    if kind == "question":
        fields |= {f"is_{state}": f"{state}_date" in given for state in ("closed", "locked", "protected")}
        fields |= {"title": plain(given["title"]), "tags": given["tags"], "view_count": given["view_count"]}
        fields |= {"view_count_is_exact": True, "answers_total": given["answer_count"], "duplicate_of": []}
        fields["closed_reason"] = REASONS.get(given.get("closed_reason"))
    yield Post(**fields)
    for comment in given.get("comments", []):
        yield from second_reading(comment, "comment", comment["post_id"])
    for answer in given.get("answers", []):
        yield from second_reading(answer, "answer", answer["answer_id"])


def real_items(real_data, name):
    reply = json.loads(gzip.decompress((real_data / "api" / f"{name}.json.gz").read_bytes()))
    return reply if isinstance(reply, list) else reply["items"]


@pytest.mark.parametrize(
    ("name", "posts"),
    [
        ("nested-stackoverflow-2025", 1454),
        ("nested-emacs-2014", 183),
        ("questions-with-answers", 226),
        ("questions-2025", 100),
        ("questions-states-2023", 600),
    ],
)
def test_every_field_of_real_replies_agrees_with_a_second_reading(real_data, name, posts):
    questions = [{"body": "<p>Saved without it.</p>"} | each for each in real_items(real_data, name)]
    found = [post for question in questions for post in read(question).posts]
    assert len(found) == posts
    assert found == [post for q in questions for post in second_reading(q, "question", q["question_id"])]


def test_a_real_reply_without_bodies_says_so(real_data):
    for question in real_items(real_data, "nested-no-bodies-2023"):
        with pytest.raises(PageError, match="no-body"):
            read(question, "https://stackoverflow.com")
