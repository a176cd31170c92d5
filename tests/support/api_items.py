"""One question as the API gives it."""

SITE = "cooking.stackexchange.com"


def item(question_id=10, **changes):
    """A whole thread: a comment, and the answer `question_id + 1`. A change to None leaves that field out."""
    owner = {"user_id": 7, "display_name": "Zo&#235;", "reputation": 15}
    common = {"creation_date": 1_600_000_000, "score": 2, "content_license": "CC BY-SA 4.0", "owner": owner}
    answer = common | {"answer_id": question_id + 1, "body": "<p>Yes.</p>\n", "is_accepted": True}
    answer |= {"comment_count": 0, "owner": {"user_type": "does_not_exist", "display_name": "user9"}}
    question = common | {
        "question_id": question_id,
        "link": f"https://{SITE}/questions/{question_id}/is-it-safe",
        "title": "Is &lt;b&gt; &amp;amp; “cr&#232;me” safe?",
        "body": "<p>Is it?</p>\n",
        "tags": ["food-safety"],
        "view_count": 31,
        "answer_count": 1,
        "answers": [answer],
        "comment_count": 1,
        "comments": [common | {"comment_id": 10 * question_id, "body": "Use <code>a &lt; b</code>."}],
    }
    return {name: value for name, value in (question | changes).items() if value is not None}
