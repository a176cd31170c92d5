"""Chooses the version of a thread that ships, and names what becomes of every other row."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, cast

from stackcorpus.model.account import Counts, Fidelity, Inputs, Loss
from stackcorpus.model.arrow_rows import Row
from stackcorpus.network.urls import post_url
from stackcorpus.threads.forgetting import Forgotten, remove_names, remove_posts
from stackcorpus.threads.outlines import Outline, missing_from, outline_of
from stackcorpus.threads.versions import Version, capture_time, versions_of

_PLURALS: dict[str | None, Any] = {"question": "questions", "answer": "answers", "comment": "comments"}


class Candidate(NamedTuple):
    version: Version
    outline: Outline
    missing: str | None


def assemble_thread(rows: list[Row], forgotten: Forgotten | None = None) -> Row | None:
    """The outline and the account of one question's posts and captures. A capture is a row with a `url`."""
    captures = {row["capture_id"]: row for row in rows if row.get("url")}
    pages: list[Row] = []
    tombstones: list[Row] = []
    for capture in captures.values():
        (tombstones if capture["outcome"] == "gone" else pages).append(capture)
    # `posts` keeps the rows of a replaced capture until their whole batch goes.
    live = [
        row
        for row in rows
        if row["source"] == "dump" or (row["capture_id"] in captures and not row.get("url"))
    ]
    if not live and not pages:
        return None
    posts = [row for row in live if not row["problem"]]
    inputs = [*live, *pages]
    covered = set(map(id, forgotten.covered(inputs))) if forgotten else set()
    losses = [_quarantined(row, captures, id(row) in covered) for row in inputs if row["problem"]]
    # The loss of a post without a thread would give its link.
    is_forgotten = len(covered) == len(inputs) or (covered and rows[0]["question_id"] is None)
    versions, if_none = ([], "forgotten") if is_forgotten else (versions_of(posts, pages), "missing-question")
    if covered and versions:  # A request that was undone leaves the copies that it erased.
        versions, if_none = [each for each in versions if id(each.question) not in covered], "forgotten"
    if versions and tombstones:
        gone_at, if_none = max((capture_time(gone), gone["problem"] or "deleted") for gone in tombstones)
        versions = [version for version in versions if version.time > gone_at]
    thread = _outcome(versions, posts, covered, losses, if_none)
    if forgotten and forgotten.names:
        remove_names(live, forgotten)
    thread["site"], thread["question_id"] = rows[0]["site"], rows[0]["question_id"]
    thread["inputs"], thread["losses"] = _inputs(live, pages), losses
    return thread


def _outcome(
    versions: list[Version], posts: list[Row], covered: set[int], losses: list[Loss], if_none: str
) -> Row:
    if not versions:
        is_unread = losses and not posts and if_none != "forgotten"
        reason = "quarantined" if is_unread else if_none
        return _no_record(reason, posts, losses, _fidelity([]))

    chosen, *others = [_candidate(version, covered) for version in versions]
    if others:
        chosen = max(chosen, *others, key=_rank)
    used = chosen.version.posts()
    fidelity = _fidelity(used)
    if fidelity["check_failed"]:
        link, fault = min((_link(p), p["conversion_fault"]) for p in used if p["conversion_fault"])
        return _no_record(fault.partition(":")[0], posts, losses, fidelity, f"{link}: {fault}")

    if len(used) < len(posts):
        kept = set(map(id, used))
        losses += _held_back(
            [post for post in posts if id(post) not in kept], _why_unused(chosen.version, covered)
        )
    answers = len(chosen.version.answers)
    thread = cast(Row, chosen.outline)
    thread["status"], thread["reason"] = "partial" if chosen.missing else "whole", chosen.missing
    thread["in_record"] = {"questions": 1, "answers": answers, "comments": len(used) - answers - 1}
    thread["fidelity"] = fidelity
    return thread


def _candidate(version: Version, covered: set[int]) -> Candidate:
    if covered:
        remove_posts(version, covered)
    outline = outline_of(version)
    return Candidate(version, outline, missing_from(outline))


def _rank(candidate: Candidate) -> tuple[bool, int, bool]:
    version = candidate.version
    return candidate.missing is None, version.time, version.question["source"] != "dump"


def _no_record(
    reason: str, posts: list[Row], losses: list[Loss], fidelity: Fidelity, detail: str | None = None
) -> Row:
    losses += _held_back(posts, lambda _: reason, detail)
    nothing = Counts(questions=0, answers=0, comments=0)
    return {"status": "none", "reason": reason, "in_record": nothing, "fidelity": fidelity}


def _why_unused(version: Version, covered: set[int]) -> Callable[[Row], str]:
    parents = {version.question["post_id"], *version.answers}

    def reason(post: Row) -> str:
        if post["capture_id"] not in version.captures:
            return "superseded"
        if id(post) in covered:
            return "forgotten"
        return "seen-twice" if post["post_id"] in parents else "missing-parent"

    return reason


def _held_back(posts: list[Row], reason_for: Callable[[Row], str], detail: str | None = None) -> list[Loss]:
    counts = Counter((_PLURALS[post["kind"]], reason_for(post)) for post in posts)
    lone = _link(posts[0]) if posts and posts[0]["question_id"] is None and len(posts) == 1 else None
    return [
        Loss(kind=kind, fate="held_back", reason=reason, count=count, detail=detail or lone)
        for (kind, reason), count in sorted(counts.items())
    ]


def _quarantined(row: Row, captures: dict[str, Row], is_forgotten: bool) -> Loss:
    reason, _, cause = row["problem"].partition(":")
    page = captures.get(row["capture_id"])
    kind: Any = "pages" if page else _PLURALS.get(row["kind"], "rows")
    if is_forgotten:  # The list of quarantined rows would give its link.
        return Loss(kind=kind, fate="held_back", reason="forgotten", count=1, detail=None)
    where = page["url"] if page else _link(row)
    detail = ": ".join(filter(None, [where, cause.strip()])) or None
    return Loss(kind=kind, fate="quarantined", reason=reason, count=1, detail=detail)


def _link(post: Row) -> str:
    """Empty for a damaged row that does not say which post it is."""
    own_id = post["comment_id" if post["kind"] == "comment" else "post_id"]
    return post_url(post["site"], post["kind"], own_id) if post["kind"] and own_id else ""


def _inputs(rows: list[Row], pages: list[Row]) -> Inputs:
    kinds = [row["kind"] for row in rows]
    return {
        "questions": kinds.count("question"),
        "answers": kinds.count("answer"),
        "comments": kinds.count("comment"),
        "pages": len(pages),
        "rows": sum(row["kind"] is None and row["source"] == "dump" for row in rows) if None in kinds else 0,
    }


def _fidelity(posts: list[Row]) -> Fidelity:
    check_failed = sampled = sample_failed = 0
    for post in posts:
        if post["conversion_fault"]:
            check_failed += 1
        if post["round_trip_ok"] is not None:
            sampled += 1
            sample_failed += not post["round_trip_ok"]
    return {
        "checked": len(posts),
        "check_failed": check_failed,
        "sampled": sampled,
        "sample_failed": sample_failed,
    }
