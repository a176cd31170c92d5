"""Threads for the views' tests, and keys that are made at run time so that none is committed."""

import random
import string
from itertools import groupby
from operator import itemgetter

import orjson

from stackcorpus.release.collection import THREADS
from stackcorpus.release.manifest import count_collections, start_manifest
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.writer import ReleaseWriter
from stackcorpus.views.settings import Recipe
from stackcorpus.views.splits import own_split

SITE = "superuser.com"
CONSENT = {"reference": "Sample agreement 7", "recorded_at": "2026-01-01T00:00:00Z", "sites": [SITE]}
THIRDS = Recipe(validation_percent=33, test_percent=33)
PASSAGE = (
    "A train leaves the northern station at noon carrying forty crates of pears and stops twice "
    "before it reaches the coast where half of the crates are sold"
)


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{seed}/{length}").choices(alphabet, k=length))


def github_token(seed=0):
    return "gh" + "p_" + noise(36, seed=seed)


def ids_in(split, recipe=THIRDS, site=SITE):
    return (number for number in range(1, 10**6) if own_split(site, number, recipe) == split)


def _contribution(link, body, score, day, user, license):
    return {
        "link": link,
        "score": score,
        "creation_date": f"{day}T12:00:00Z",
        "content_license": license,
        "license_source": "stated",
        "owner": {"user_id": user, "display_name": f"sample-user-{user}", "reputation": 1},
        "attribution": {"name": f"sample-user-{user}", "url": f"https://{SITE}/users/{user}"},
        "body_markdown": body,
    }


def _commented(comments):
    return {
        "last_edit_date": None,
        "is_community_wiki": False,
        "comments_total": len(comments),
        "comments_included": len(comments),
        "comments": list(comments),
    }


def comment(number, body="A remark.", *, day="2020-03-01", user=3, license="CC BY-SA 4.0"):
    link = f"https://{SITE}/posts/comments/{number}"
    return {"comment_id": number, "parent_comment_id": None} | _contribution(
        link, body, 0, day, user, license
    )


def answer(
    number,
    score=5,
    body=None,
    *,
    day="2020-02-01",
    user=2,
    license="CC BY-SA 4.0",
    accepted=False,
    comments=(),
):
    body = f"Reply number {number}." if body is None else body
    post = _contribution(f"https://{SITE}/a/{number}", body, score, day, user, license)
    return {"answer_id": number, "is_accepted": accepted} | post | _commented(comments)


def thread(
    number=1,
    answers=(),
    body=None,
    *,
    site=SITE,
    score=1,
    day="2020-01-01",
    user=1,
    license="CC BY-SA 4.0",
    comments=(),
    **fields,
):
    body = f"Body of question {number}." if body is None else body
    accepted = next((each["answer_id"] for each in answers if each["is_accepted"]), None)
    return (
        {"site": site, "question_id": number, "title": "How?", "tags": ["shell"]}
        | _contribution(f"https://{site}/questions/{number}", body, score, day, user, license)
        | _commented(comments)
        | dict.fromkeys(["closed_date", "closed_reason", "protected_date", "locked_date"])
        | {
            "view_count": 1,
            "view_count_is_exact": True,
            "answer_count": len(answers),
            "accepted_answer_id": accepted,
            "is_answered": accepted is not None or any((each["score"] or 0) > 0 for each in answers),
            "is_closed": bool(fields.get("duplicate_of")),
            "duplicate_of": [],
            "is_protected": False,
            "is_locked": False,
            "answers_total": len(answers),
            "answers_included": len(answers),
            "answers": list(answers),
            "source": "dump",
            "snapshot_date": "2024-04-01T00:00:00Z",
        }
        | fields
    )


def write_release(out, threads, *, per_shard=1000, **options):
    """A release by the real writer, without Spark or the gate."""
    settings = OutputSettings(out=out, **options)
    writer, lines = ReleaseWriter(settings), {}
    for site, group in groupby(sorted(threads, key=itemgetter("site", "question_id")), itemgetter("site")):
        for number, each in enumerate(group):
            stem = f"threads/site={site}/part-{number // per_shard:05d}"
            lines.setdefault(stem, []).append(orjson.dumps(each) + b"\n")
    shards = []
    for stem, its_lines in lines.items():
        with writer.shards.open(THREADS, lambda piece, stem=stem: stem + "_" * piece) as series:
            for line in its_lines:
                series.add(line)
        shards += series.shards
    sources = {"threads": {"pages": {"threads": len(threads)}}, "consents": [CONSENT]}
    facts = {"sources": sources, "ledger": {}, "counts": count_collections(shards), "shards": shards}
    writer.publish(start_manifest("threads", settings) | facts, {})
    return out


def write_tokenizer(folder):
    """One token for each word, and set to cut texts short, as many published tokenizers are."""
    specification = {
        "version": "1.0",
        "truncation": {"direction": "Right", "max_length": 3, "strategy": "LongestFirst", "stride": 0},
        "added_tokens": [],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"},
    }
    (folder / "tokenizer.json").write_bytes(orjson.dumps(specification))
    return folder / "tokenizer.json"
