import random

import pytest

from stackcorpus.threads.erasing import erased_posts, mentions_forgotten
from stackcorpus.threads.forgetting import Requests
from stackcorpus.threads.names import digest_of, spellings_of
from support.rows import SITE, answer, assemble_thread, comment, question

NAME = "Jane Roe"
PIECES = [
    NAME,
    "@jane",
    "@JaneRoe",
    "Jane\nRoe",
    f"[hers](https://{SITE}/users/8/x)",
    ": ",
    "(1)",
    " a ",
    "\n\n",
]


def requests_for(kind, item):
    digests = set(map(digest_of, spellings_of(NAME)))
    return Requests.of_rows([{"site": SITE, "kind": kind, "id": item, "name_digests": digests}])


def after_erasing(rows, requests):
    changed = {(row["post_id"], row["comment_id"]): row for row in erased_posts(rows, requests)}
    return [changed.get((row["post_id"], row["comment_id"]), row) for row in rows]


@pytest.mark.parametrize("seed", range(60))
def test_erasing_leaves_no_name_changes_no_record_and_is_done_after_one_run(seed):
    chance = random.Random(seed)

    def values():
        text = " ".join(chance.choices(PIECES, k=4))
        signature = chance.choice([{}, {}, {"user_id": 8, "author_name": NAME}])
        return {"body": text, "body_markdown": text} | signature

    rows = [question(answers=2, comments=1, **values()), answer(2, comments=1, **values())]
    rows += [answer(3, **values() | {"user_id": 8, "author_name": NAME}), comment(20, 1, **values())]
    rows += [comment(21, 2, **values()), comment(22, 2, **values() | {"problem": "repeated-id: twice"})]
    rows[1]["conversion_fault"] = chance.choice([None, None, None, "code-lost: block 1"])
    requests = requests_for(chance.choice(["user", "user-posts"]), 8)

    erased = after_erasing(rows, requests)
    assert "Roe" not in str(erased) and "/users/8" not in str(erased)
    before, after = (assemble_thread(each, requests.of(SITE)) for each in (rows, erased))
    assert after | {"fidelity": None} == before | {"fidelity": None}
    assert list(erased_posts(erased, requests)) == []


@pytest.mark.parametrize(
    ("page", "is_found"),
    [
        (b'<a href="/users/8/jane-roe">', True),
        (b'{"owner": {"user_id": 8}}', True),
        (b'"userId":8,', True),
        (b'<a href="https://%b/users/8">' % SITE.encode(), True),
        (b'<a href="https://superuser.com/users/8">', False),
        (b'<a href="/users/88">, <div id="answer-8">', False),
    ],
)
def test_a_page_is_searched_for_the_ids_of_its_own_site(page, is_found):
    assert mentions_forgotten(page, SITE, requests_for("user", 8)) == is_found


@pytest.mark.parametrize("address", [f"https://{SITE}/users/8/jane-roe", "/users/8/jane-roe"])
def test_a_link_that_only_the_html_has_is_erased(address):
    rows = [question(body=f'<p>Thanks<a href="{address}"></a></p>', body_markdown="Thanks")]
    (erased,) = after_erasing(rows, requests_for("user", 8))
    assert (erased["body"], erased["body_markdown"]) == ("Thanks", "Thanks")
    assert after_erasing(rows, requests_for("user", 9)) == rows
