"""From one thread to its records in all three views, with an account of what was left out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from stackcorpus.model.record import Thread
from stackcorpus.views import records
from stackcorpus.views.answers import Candidates, body_reason
from stackcorpus.views.contamination import BenchmarkIndex, Hit
from stackcorpus.views.filters import drop_filtered_posts, thread_reason
from stackcorpus.views.masks import mask_thread
from stackcorpus.views.settings import Recipe
from stackcorpus.views.splits import SPLITS
from stackcorpus.views.tokens import TokenCounter

# Counts by path: (dropped, VIEW, REASON), (threads, VIEW, SPLIT), (tokens, VIEW, SPLIT),
# (posts, KIND, REASON), (credentials, KIND) and (hits, FILE).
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

    def records(self, thread: Thread, place: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
        """Each record with its view. `place` is the thread's split, or the reason for which it has none."""
        reason = thread_reason(thread, self._recipe) or (None if place in SPLITS else place)
        reason = reason or self._contamination(thread)
        outcomes = [reason] * len(records.VIEWS) if reason else self._outcomes(thread)
        for view, outcome in zip(records.VIEWS, outcomes, strict=True):
            if isinstance(outcome, str):
                self.tally["dropped", view, outcome] += 1
                continue
            self.tally["threads", view, place] += 1
            for record in outcome:
                if self._tokens:
                    self.tally["tokens", view, place] += self._tokens.count(records.texts_of(record))
                yield view, record

    def _contamination(self, thread: Thread) -> str | None:
        hits = self._benchmarks.hits(thread)
        for hit in hits:
            self.hits.append(hit)
            self.tally["hits", hit["benchmark"]] += 1
        return "contaminated" if hits else None

    def _outcomes(self, thread: Thread) -> Sequence[Outcome]:
        had_answers = bool(thread["answers"])
        for kind_and_reason, count in drop_filtered_posts(thread, self._recipe).items():
            self.tally["posts", *kind_and_reason] += count
        if self._recipe.redact:
            for kind, count in mask_thread(thread).items():
                self.tally["credentials", kind] += count
        if not thread["answers"]:
            chats = ["answers-filtered" if had_answers else "no-answer"] * 2
            return [records.document(thread)], *chats
        return [records.document(thread)], *self._chats(thread)

    def _chats(self, thread: Thread) -> tuple[Outcome, Outcome]:
        # A model that is taught to answer what it was not shown learns to make things up.
        if body_reason(thread["body_markdown"]) == "rests-on-image":
            return "question-rests-on-image", "question-rests-on-image"
        candidates = Candidates(thread["answers"], self._recipe)
        best, pairs = candidates.best(), candidates.pairs()
        return (
            best if isinstance(best, str) else [records.chat(thread, best)],
            pairs if isinstance(pairs, str) else [records.preference(thread, *pair) for pair in pairs],
        )
