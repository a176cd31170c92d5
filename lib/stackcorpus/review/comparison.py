"""Compares a thread, as it ships, with what the API says of it now.

No finding quotes the API's text or names, which could bring back what `forget` or --redact took out.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from stackcorpus.markdown import convert_body, render
from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.posts import Post
from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.urls import post_url
from stackcorpus.progress import counted
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.review.sample import Sample

State = Literal["differs", "changed", "agrees", "not-compared"]
# A post has the first of these states that any of its findings has.
STATE_WORDS: dict[State, str] = {
    "differs": "differ",
    "changed": "changed since",
    "agrees": "agree",
    "not-compared": "not compared",
}
_WORDS_QUOTED = 8


class Finding(NamedTuple):
    state: State  # `changed` is a difference that the time since the snapshot explains.
    note: str = ""


Findings = dict[str, Finding]  # By what was compared: text, author, licence, answers or comments.
AGREES = Finding("agrees")


def state_of(findings: Findings) -> State:
    return min((finding.state for finding in findings.values()), key=list(STATE_WORDS).index)


def compare_thread(
    sample: Sample, thread: Row, live: list[Post], math_sites: Collection[str]
) -> dict[str, Findings]:
    """The findings for each of the thread's posts, by its link."""
    posts = [post for _, post in posts_of_thread(thread)]
    newest = max(post.get("last_edit_date") or post["creation_date"] for post in posts)
    comparison = _Comparison(sample, thread, live, thread["snapshot_date"] or newest, math_sites)
    by_link = {post_url(thread["site"], post.kind, post.comment_id or post.post_id): post for post in live}
    gone = {"post": Finding("changed", "the API no longer has it")}
    return {
        post["link"]: comparison.findings(post, by_link[post["link"]]) if post["link"] in by_link else gone
        for post in posts
    }


@dataclass
class _Comparison:
    sample: Sample
    thread: Row
    live: list[Post]
    snapshot: str
    math_sites: Collection[str]

    def findings(self, ours: Row, theirs: Post) -> Findings:
        found = {
            "text": self._unless_edited(self._text(ours, theirs), theirs),
            "author": self._author(ours, theirs),
            "licence": self._unless_edited(_license(ours, theirs), theirs),
        }
        if theirs.kind == "question":
            found["answers"] = self._set(
                ours, "answer", {p.post_id: p for p in self.live if p.kind == "answer"}
            )
        if theirs.kind != "comment":
            under = {p.comment_id: p for p in self.live if p.comment_id and p.post_id == theirs.post_id}
            found["comments"] = self._set(ours, "comment", under)
        return found

    def _unless_edited(self, finding: Finding, theirs: Post) -> Finding:
        if finding.state == "differs" and (edited := theirs.last_edit_date or "") > self.snapshot:
            return Finding("changed", f"edited on {edited[:10]}")
        return finding

    def _text(self, ours: Row, theirs: Post) -> Finding:
        source, site = self.sample.source_of(self.thread, ours), self.thread["site"]
        if source is None or source["title"] != ours.get("title") or DELETED_USER in (source["title"] or ""):
            return Finding("not-compared", "a name or a secret was taken out")
        if theirs.title != ours.get("title"):
            return Finding("differs", "in the title")
        live = convert_body(
            theirs.body, site, is_typed_comment=False, round_trip=False, math_sites=self.math_sites
        )
        if live.markdown is None:
            return Finding("not-compared", "the API's body cannot be converted")
        if live.markdown == ours["body_markdown"]:
            return AGREES
        our_words, their_words = self._words(ours["body_markdown"]), self._words(live.markdown)
        if our_words == their_words:
            # The site rewrites links and renders old posts anew, and calls neither an edit.
            return Finding("changed", "the same words, with other links or markup")
        pairs = zip_longest(our_words, their_words)
        same = next(number for number, (our, their) in enumerate(pairs) if our != their)
        quoted = " ".join(our_words[same : same + _WORDS_QUOTED])
        return Finding("differs", f"from “{quoted}”" if quoted else "the API's text goes on after ours ends")

    def _words(self, markdown: str) -> list[str]:
        return (
            LexborHTMLParser(render(markdown, self.thread["site"], math_sites=self.math_sites)).text().split()
        )

    def _author(self, ours: Row, theirs: Post) -> Finding:
        account, name = ours["owner"]["user_id"], ours["attribution"]["name"]
        if account is None and name is None and (theirs.user_id or theirs.author_name):
            return Finding("not-compared", "the post ships without a name")
        if account == theirs.user_id:
            return (
                AGREES
                if name in (None, theirs.author_name)
                else Finding("changed", "the name is now another")
            )
        if theirs.user_id is None:
            return Finding("changed", "the account is now deleted")
        if ours.get("is_community_wiki") and self.thread["source"] == "pages":
            return Finding("not-compared", "a page names a wiki's main author, and the API its first")
        return Finding("differs", "the API names another account")

    def _set(self, ours: Row, kind: str, live: dict[int, Post]) -> Finding:
        own = {post[f"{kind}_id"] for post in ours[f"{kind}s"]}
        others = [post for own_id, post in live.items() if own_id not in own]
        new = sum((post.creation_date or "") > self.snapshot for post in others)
        older, gone = len(others) - new, len(own - live.keys())
        if (lacking := older - self._known_gap(ours, kind, older)) > 0:
            return Finding("differs", f"the API has {counted(lacking, f'older {kind}')} more")
        if new or gone:
            return Finding("changed", f"{new:,} new, {gone:,} deleted")
        return Finding("not-compared", f"{older:,} known to be left out") if older else AGREES

    def _known_gap(self, ours: Row, kind: str, if_unknown: int) -> int:
        """How many the record itself says it lacks, and how many were forgotten in its thread."""
        total = ours[f"{kind}s_total"]
        if total is None:
            return if_unknown
        losses = (
            loss
            for loss in self.thread["losses"]
            if (loss["kind"], loss["reason"]) == (f"{kind}s", "forgotten")
        )
        return int(total - ours[f"{kind}s_included"] + sum(loss["count"] for loss in losses))


def _license(ours: Row, theirs: Post) -> Finding:
    if theirs.stated_license is None:
        return Finding("not-compared", "the API states none")
    if theirs.stated_license == ours["content_license"]:
        return AGREES
    return Finding("differs", f"the API states {theirs.stated_license}")
