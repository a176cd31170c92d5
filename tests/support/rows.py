"""Rows as assembly receives them."""

import pyarrow as pa

from stackcorpus.tables import POSTS
from stackcorpus.threads.arrow_assembly import assemble_batches
from stackcorpus.threads.forgetting import Requests

SITE = "cooking.stackexchange.com"
DAY = 86_400 * 10**6
_TEXTS = ("content_license", "license_source", "url", "generation", "outcome", "page_kind")
SCHEMA = pa.schema(
    [
        *POSTS.schema,
        *((name, pa.string()) for name in _TEXTS),
        ("captured_at", pa.int64()),
        ("group", pa.int64()),
    ]
)


def assembled(rows, forgotten=None, batch_rows=None):
    table = pa.Table.from_pylist([row | {"group": row["question_id"] or 0} for row in rows], SCHEMA)
    batches = assemble_batches(table.to_batches(batch_rows), Requests({SITE: forgotten} if forgotten else {}))
    return [thread for batch in batches for thread in batch.to_pylist()]


def assemble_thread(rows, forgotten=None):
    (thread,) = assembled(rows, forgotten) or [None]
    return thread


def post(kind, post_id, capture=None, **values):
    row = dict.fromkeys(POSTS.schema.names) | {
        "kind": kind,
        "post_id": post_id,
        "site": SITE,
        "question_id": 1,
        "source": "pages" if capture else "dump",
        "capture_id": capture,
        "snapshot_date": "1970-01-11T00:00:00Z",
        "creation_date": "2020-01-01T00:00:00Z",
        "score": 0,
        "user_id": 7,
        "author_name": "Sample Asker",
        "reputation": 11,
        "content_license": "CC BY-SA 4.0",
        "license_source": "stated",
        "body_markdown": f"{kind} {post_id}",
    }
    return row | values


def question(capture=None, answers=0, comments=0, **values):
    return post(
        "question", 1, capture, title="How?", answers_total=answers, comments_total=comments, **values
    )


def answer(answer_id, capture=None, comments=0, **values):
    return post("answer", answer_id, capture, comments_total=comments, **values)


def comment(comment_id, under, capture=None, **values):
    return post("comment", under, capture, comment_id=comment_id, **values)


def page(capture, day, kind="question", **values):
    return {
        "url": f"https://{SITE}/questions/1",
        "site": SITE,
        "question_id": 1,
        "post_id": None,
        "capture_id": capture,
        "generation": None,
        "outcome": "ok",
        "problem": None,
        "page_kind": kind,
        "captured_at": None if day is None else day * DAY,
    } | values
