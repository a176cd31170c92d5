"""Picks a thread's best answer and its preference pairs, from the answers that stand alone."""

import heapq
from bisect import insort
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from stackcorpus.model.record import Answer
from stackcorpus.views.settings import Recipe

Judged = tuple[Answer, str | None]  # With the reason for which it cannot be a reply, if there is one.
Pair = tuple[Answer, Answer]  # Chosen and rejected.


class Candidates:
    def __init__(self, judged: list[Judged], recipe: Recipe) -> None:
        def rank(answer: Answer) -> tuple[bool, int, bool, int]:
            leads = answer["is_accepted"] and recipe.best_answer == "accepted"
            return not leads, -_score(answer), not answer["is_accepted"], answer["answer_id"]

        self._recipe = recipe
        self._judged = sorted(judged, key=lambda each: rank(each[0]))
        self.not_rejected: Counter[str] = Counter()  # The answers that each rule spared, once `pairs` ran.

    def best(self) -> Answer | str:
        """The best answer that may be used. Without one, what is wrong with the best there is."""
        for answer, reason in self._judged:
            if (
                not reason
                and answer["score"] is not None
                and answer["score"] >= self._recipe.min_answer_score
            ):
                return answer
        return (self._judged[0][1] or "low-answer-score") if self._judged else "no-answer"

    def pairs(self) -> list[Pair] | str:
        """Widest margin first; or the first condition that no pair met."""
        recipe, best = self._recipe, self.best()
        by_text: dict[str, Answer] = {}
        for answer, reason in self._judged:
            if reason is None and answer["score"] is not None:
                by_text.setdefault(answer["body_markdown"], answer)
        usable = list(by_text.values())
        if len(usable) < 2:
            return "fewer-than-two-answers" if len(self._judged) < 2 else "fewer-than-two-usable-answers"
        top = max(usable, key=_score)
        if _score(top) - min(map(_score, usable)) < recipe.min_margin:
            return "small-margin"
        if isinstance(best, str):
            return "low-answer-score"
        spared = {answer["answer_id"]: self._spared(answer, best) for answer in usable if answer is not top}
        self.not_rejected = Counter(filter(None, spared.values()))
        rejectable = {number for number, reason in spared.items() if not reason}
        if not rejectable:
            return "no-answer-to-reject"
        if not any(self._is_clear((top, each)) for each in usable if each["answer_id"] in rejectable):
            return "not-clearly-better"
        pairs = filter(self._is_clear, self._widest(usable, rejectable))
        return heapq.nlargest(recipe.max_pairs, pairs, key=_margin) or "chosen-not-later"

    def _spared(self, answer: Answer, best: Answer) -> str | None:
        """Why the answer may not be the rejected one."""
        reasons = {
            "accepted": answer["is_accepted"],
            "chat-target": answer["body_markdown"] == best["body_markdown"],
            "well-received": _score(answer) > self._recipe.max_rejected_score,
        }
        return next((rule for rule, holds in reasons.items() if holds and rule in self._recipe.rules), None)

    def _widest(self, answers: list[Answer], rejectable: set[int]) -> Iterator[Pair]:
        """Each answer against the few lowest that it may be paired with. No other pair can make the cap."""
        lowest: list[Answer] = []

        def admit(group: list[Answer]) -> None:
            for answer in group:
                if answer["answer_id"] in rejectable:
                    insort(lowest, answer, key=_score)
                    del lowest[self._recipe.max_pairs :]

        if not self._recipe.chosen_later:
            admit(answers)
        by_date = itemgetter("creation_date")
        for _, group in groupby(sorted(answers, key=by_date), by_date):
            posted_together = list(group)
            yield from ((chosen, rejected) for chosen in posted_together for rejected in lowest)
            if self._recipe.chosen_later:
                admit(posted_together)

    def _is_clear(self, pair: Pair) -> bool:
        return is_clearly_better(_score(pair[0]), _score(pair[1]), self._recipe)


def is_clearly_better(chosen: int, rejected: int, recipe: Recipe) -> bool:
    leads = chosen - rejected >= recipe.min_margin and chosen >= rejected * recipe.min_ratio
    return leads and chosen >= recipe.min_answer_score


def _score(answer: Answer) -> int:
    return answer["score"] or 0


def _margin(pair: Pair) -> int:
    return _score(pair[0]) - _score(pair[1])
