"""From one thread to its records in every view, with an account of what each rule did."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from stackcorpus.model.record import Answer, Thread
from stackcorpus.views import records
from stackcorpus.views.answers import Candidates, Pair
from stackcorpus.views.contamination import BenchmarkIndex, Hit
from stackcorpus.views.courtesies import trimmed
from stackcorpus.views.filters import document_reason, drop_posts, reply_reason, thread_reason
from stackcorpus.views.links import body_reason
from stackcorpus.views.litter import remove_litter
from stackcorpus.views.masks import mask_thread
from stackcorpus.views.replies import ReplyJudge
from stackcorpus.views.settings import Recipe
from stackcorpus.views.splits import SPLITS
from stackcorpus.views.tokens import TokenCounter

# Counts by path: (dropped, VIEW, REASON), (threads, VIEW, SPLIT), (tokens, VIEW, SPLIT),
# (posts, KIND, REASON), (passed over, USE, REASON), (masks, KIND), (edits, RULE),
# (longer, WHICH, SPLIT) and (hits, FILE).
Tally = Counter[tuple[str, ...]]
Outcome = Sequence[Mapping[str, Any]] | str  # A view's records, or why it has none.


class Maker:
    def __init__(
        self, recipe: Recipe, benchmarks: BenchmarkIndex, tokens: TokenCounter | None = None
    ) -> None:
        self._recipe = recipe
        self._benchmarks = benchmarks
        self._tokens = tokens
        self.tally: Tally = Counter()
        self.hits: list[Hit] = []

    def records(
        self, thread: Thread, place: str, duplicates: Sequence[Thread] = ()
    ) -> Iterator[tuple[str, Mapping[str, Any]]]:
        """Each record with its view. `place` is the thread's split, or the reason for which it has none.

        `duplicates` are the threads that were closed as duplicates of this one.
        """
        outcomes = self._outcomes(thread, place, duplicates)
        for view in self._recipe.view:
            outcome = outcomes if isinstance(outcomes, str) else outcomes[view]
            if isinstance(outcome, str):
                self.tally["dropped", view, outcome] += 1
                continue
            self.tally["threads", view, place] += 1
            for record in outcome:
                if self._tokens:
                    self.tally["tokens", view, place] += self._tokens.count(records.texts_of(record))
                yield view, record

    def _outcomes(self, thread: Thread, place: str, duplicates: Sequence[Thread]) -> dict[str, Outcome] | str:
        if reason := thread_reason(thread, self._recipe) or (None if place in SPLITS else place):
            return reason
        views = self._recipe.view
        judge = (
            ReplyJudge(thread, self._recipe.rules) if thread["answers"] and views != ("pretrain",) else None
        )
        if reason := self._curate(thread):
            return reason
        outcomes = {"pretrain": self._document(thread)} if "pretrain" in views else {}
        candidates = self._candidates(thread, judge) if judge else "no-answer"
        best = candidates if isinstance(candidates, str) else candidates.best()
        if "sft" in views:
            outcomes["sft"] = best if isinstance(best, str) else [records.chat(thread, best)]
        if "preference" in views:
            outcomes["preference"] = self._preferences(thread, candidates, place)
        if "retrieval" in views:
            outcomes["retrieval"] = self._retrievals(thread, best, duplicates)
        return outcomes

    def _curate(self, thread: Thread) -> str | None:
        """Does what all views share, in place. Returns the reason if the whole thread must go."""
        if hits := self._benchmarks.hits(thread):
            self.hits += hits
            self.tally.update(("hits", hit["benchmark"]) for hit in hits)
            return "contaminated"
        if not self._recipe.comments or "pretrain" not in self._recipe.view:
            for post in (thread, *thread["answers"]):
                post["comments"] = []
        # Litter goes first: a redirect can hide an address, and a post can be empty without its litter.
        self._count(("edits",), litter := remove_litter(thread, self._recipe.rules))
        self.tally.update(("posts", *each) for each in drop_posts(thread, self._recipe, reply_reason))
        self._count(("masks",), masks := mask_thread(thread, self._recipe.rules))
        # Once it is changed, it may spell a control token.
        return thread_reason(thread, self._recipe) if litter or masks else None

    def _document(self, thread: Thread) -> Outcome:
        if reason := document_reason("questions", thread, self._recipe):
            return reason
        own = thread.copy()
        own["answers"] = [answer.copy() for answer in thread["answers"]]
        self.tally.update(("passed over", *each) for each in drop_posts(own, self._recipe, document_reason))
        if self._recipe.unanswered == ("only" if own["answers"] else "exclude"):
            return "answered" if own["answers"] else "unanswered"
        return [records.document(own)]

    def _candidates(self, thread: Thread, judge: ReplyJudge) -> Candidates | str:
        if not thread["answers"]:
            return "answers-filtered"
        if reason := judge.question_reason():
            return reason
        rules, site = self._recipe.rules, thread["site"]
        trims: Counter[str] = Counter()
        replies = [answer.copy() for answer in thread["answers"]]
        for reply in replies:
            reply["body_markdown"] = trimmed(reply["body_markdown"], site, rules, trims)
        judged = [(reply, judge.reason(reply)) for reply in replies]
        self._count(("edits",), trims)
        self.tally.update(("passed over", "replies", reason) for _, reason in judged if reason)
        return Candidates(judged, self._recipe)

    def _preferences(self, thread: Thread, candidates: Candidates | str, split: str) -> Outcome:
        if isinstance(candidates, str):
            return candidates
        pairs = candidates.pairs()
        self._count(("passed over", "rejected"), candidates.not_rejected)
        if isinstance(pairs, str):
            return pairs
        return [
            records.preference(thread, *pair) for pair in pairs if self._admit(pair, split)
        ] or "length-balance"

    def _admit(self, pair: Pair, split: str) -> bool:
        """Counts which answer is the longer. In balance, each longer winner follows a shorter one."""
        longer = "chosen" if len(pair[0]["body_markdown"]) > len(pair[1]["body_markdown"]) else "rejected"
        is_even = self.tally["longer", "chosen", split] >= self.tally["longer", "rejected", split]
        is_left_out = self._recipe.balance_length and longer == "chosen" and is_even
        self.tally["longer", "left out" if is_left_out else longer, split] += 1
        return not is_left_out

    def _retrievals(self, thread: Thread, best: Answer | str, duplicates: Sequence[Thread]) -> Outcome:
        pairs = [] if isinstance(best, str) else [records.question_and_answer(thread, best)]
        if self._has_own_body(thread):
            pairs.append(records.title_and_body(thread))
        # A duplicate is counted where its own records are made, so another maker curates it here.
        pairs += [
            records.duplicate_and_original(duplicate, thread)
            for duplicate in duplicates
            if not Maker(self._recipe, self._benchmarks)._curate(duplicate)
        ]
        return pairs or "nothing-to-pair"

    def _has_own_body(self, thread: Thread) -> bool:
        body = thread["body_markdown"]
        return bool(body.strip()) and body_reason(body, thread["site"]) not in self._recipe.rules

    def _count(self, path: tuple[str, ...], counts: Counter[str]) -> None:
        for name, count in counts.items():
            self.tally[*path, name] += count
