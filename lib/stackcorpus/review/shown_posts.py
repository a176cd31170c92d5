"""What the report says about each post, beyond the post's own fields."""

from collections.abc import Mapping
from dataclasses import dataclass

from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.licenses import ERAS
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.review.cases import CASES, RENDERS_DIFFERENTLY
from stackcorpus.review.comparison import Findings, State, state_of
from stackcorpus.review.sample import Sample


@dataclass
class ShownPost:
    post: Row
    kind: str
    is_answer: bool
    anchor: str  # Its id in the report.
    source: Row | None
    cases: list[str]
    about_author: str  # Why the author has no name or no profile.
    first_license: str
    findings: Findings  # Of --against-api.

    @property
    def state(self) -> State | None:
        return state_of(self.findings) if self.findings else None


def shown_posts(sample: Sample, thread: Row, findings: Mapping[str, Findings]) -> list[ShownPost]:
    return [
        _shown(sample, thread, kind, post, findings.get(post["link"], {}))
        for kind, post in posts_of_thread(thread)
    ]


def _shown(sample: Sample, thread: Row, kind: str, post: Row, findings: Findings) -> ShownPost:
    if kind == "questions":
        label, anchor = "Question", f"{post['question_id']}"
    elif kind == "answers":
        label, anchor = "Accepted answer" if post["is_accepted"] else "Answer", f"answer-{post['answer_id']}"
    else:
        label, anchor = "Reply" if post["parent_comment_id"] else "Comment", f"comment-{post['comment_id']}"
    source = sample.source_of(thread, post)
    cases = set(sample.cases_of_posts[post["link"]])
    if source and source["round_trip_ok"] is False:
        cases.add(RENDERS_DIFFERENTLY)
    if any(_lacks(post, part) for part in ("answers", "comments")):
        cases.add("partial")
    return ShownPost(
        post,
        label,
        is_answer=kind == "answers",
        anchor=f"{thread['site']}-{anchor}",
        source=source,
        cases=[name for name in CASES if name in cases],
        about_author=_about_author(post, sample.copies_of(thread, post)),
        first_license=next(name for name, start in ERAS if post["creation_date"] >= start),
        findings=findings,
    )


def _lacks(post: Row, part: str) -> bool:
    return bool(post.get(f"{part}_included") != post.get(f"{part}_total"))


def _about_author(post: Row, copies: list[Row]) -> str:
    name, profile = post["attribution"]["name"], post["attribution"]["url"]
    if profile:
        return "" if name else "the source gives no name; a dump has names only in its Users table"
    if name:
        is_deleted = post["owner"]["display_name"] == DELETED_USER
        return "no account any more" if is_deleted else "the page does not link to a profile"
    if any(copy["author_name"] or copy["user_id"] is not None for copy in copies):
        return "the name was removed on request"
    return "the lake has neither a name nor an account for this post"
