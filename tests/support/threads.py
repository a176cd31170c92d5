"""Rows of the `threads` table that keep every promise, written by hand for tests to break."""

import json
from pathlib import Path

import pyarrow as pa

from stackcorpus import tables
from stackcorpus.spark.boundary import frame_of
from stackcorpus.stages.site_versions import SiteVersions

SITE = "stackoverflow.com"
OTHER_SITE = "math.stackexchange.com"


def _contribution(site, link, body):
    return {
        "link": f"https://{site}/{link}",
        "score": 1,
        "creation_date": "2012-06-27T13:51:36Z",
        "content_license": "CC BY-SA 3.0",
        "license_source": "dates",
        "owner": {"user_id": 7, "display_name": "Sample User", "reputation": 101},
        "attribution": {"name": "Sample User", "url": f"https://{site}/users/7"},
        "body_markdown": body,
    }


def _commented(site, link, post_id, body):
    comment = {"comment_id": post_id, "parent_comment_id": None}
    comment |= _contribution(site, f"posts/comments/{post_id}", "A comment.")
    return _contribution(site, link, body) | {
        "last_edit_date": None,
        "is_community_wiki": False,
        "comments_total": 1,
        "comments_included": 1,
        "comments": [comment],
    }


def thread(number, site=SITE, body="A question."):
    """Question 10n, with the answers 10n+1 (accepted) and 10n+2. Each post has a comment with its own id."""
    own_id = 10 * number
    answers = [
        {"answer_id": answer_id, "is_accepted": answer_id == own_id + 1}
        | _commented(site, f"a/{answer_id}", answer_id, "An answer.")
        for answer_id in (own_id + 1, own_id + 2)
    ]
    return (
        dict.fromkeys(tables.RECORD_SCHEMA.names)
        | _commented(site, f"questions/{own_id}", own_id, body)
        | {"site": site, "question_id": own_id, "title": "A title", "tags": ["a-tag"], "view_count": 5}
        | {"answer_count": 2, "answers_total": 2, "answers_included": 2, "answers": answers}
        | {"accepted_answer_id": own_id + 1, "is_answered": True, "duplicate_of": []}
        | {"source": "pages", "snapshot_date": "2024-01-01T00:00:00Z"}
    )


def row(record, **account):
    posts = [record, *record["answers"]]
    counts = {"questions": 1, "answers": len(posts) - 1, "comments": sum(len(p["comments"]) for p in posts)}
    return record | {
        "status": "whole",
        "reason": None,
        "line_bytes": len(json.dumps(record, separators=(",", ":"))) + 1,
        "inputs": counts | {"pages": 1, "rows": 0},
        "in_record": counts,
        "losses": [],
        "fidelity": {"checked": sum(counts.values()), "check_failed": 0, "sampled": 1, "sample_failed": 0},
        **account,
    }


def partial_row(number, site=SITE):
    record = thread(number, site) | {"answer_count": 3, "answers_total": 3}
    return row(record, status="partial", reason="missing-answers")


def lost_row(number, site=SITE, kind="pages", fate="quarantined", reason="no-body"):
    nothing = {"questions": 0, "answers": 0, "comments": 0}
    return {
        "site": site,
        "question_id": number and 10 * number,
        "status": "none",
        "reason": "quarantined" if fate == "quarantined" else reason,
        "line_bytes": 0,
        "inputs": nothing | {"pages": 0, "rows": 0, kind: 1},
        "in_record": nothing,
        "losses": [{"kind": kind, "fate": fate, "reason": reason, "count": 1, "detail": "=the cause"}],
        "fidelity": {"checked": 0, "check_failed": 0, "sampled": 0, "sample_failed": 0},
    }


def frame(spark, rows):
    return frame_of(spark, rows, tables.THREADS.schema)


def shipped(out):
    """The records of a release, read without the product's reader."""
    texts = (pa.input_stream(path).read().decode() for path in sorted(Path(out).glob("threads/*/*")))
    return [json.loads(line) for text in texts for line in text.splitlines()]


def store_as_current(lake, rows):
    """As if `assemble` had just made them."""
    stamp = {"assembler_version": SiteVersions(lake).of(SITE)}
    lake.overwrite(tables.THREADS, frame(lake.spark, [each | stamp for each in rows]))
