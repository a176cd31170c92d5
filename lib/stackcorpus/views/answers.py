"""Which answers can stand as a model's reply, and which of them make a preference pair."""

import heapq
import re
from itertools import permutations

from stackcorpus.model.record import Answer
from stackcorpus.views.filters import scores_at_least
from stackcorpus.views.settings import Recipe
from stackcorpus.views.words import words_of

WORDS_BESIDE_LINKS = 12
WORDS_FOR_AN_IMAGE = 40

_CODE = re.compile(r"(?<![\\`])(`++).+?(?<!`)\1(?!`)", re.DOTALL)
_LABEL_AND_TARGET = r"\[(?:\\.|[^\[\]\\]|\[[^\[\]]*+\])*+\]\((?:\\.|[^()\\]|\([^()]*+\))*+\)"
_IMAGE = re.compile(rf"!{_LABEL_AND_TARGET}|<img\s[^<>]*+>")
_LINK = re.compile(rf"{_LABEL_AND_TARGET}|https?://\S+")
_FORMULA = re.compile(r"\$[^$]*[\\=^_][^$]*\$")


def body_reason(body: str) -> str | None:
    """Why a text says too little by itself. Code and formulas always count as saying something."""
    if "://" not in body:
        return None
    prose, pieces_of_code = _CODE.subn(" ", body) if "`" in body else (body, 0)
    prose, images = _IMAGE.subn(" ", prose)
    if images:
        words = len(words_of(_IMAGE.sub(" ", body)))
        return "rests-on-image" if words < WORDS_FOR_AN_IMAGE * images and "```" not in body else None
    if pieces_of_code and "`" in _LINK.sub(" ", body):
        return None
    prose, links = _LINK.subn(" ", prose)
    is_bare = links and len(words_of(prose)) < WORDS_BESIDE_LINKS and not _FORMULA.search(prose)
    return "link-only" if is_bare else None


def ranked(answers: list[Answer], recipe: Recipe) -> list[Answer]:
    def rank(answer: Answer) -> tuple[bool, int, bool, int]:
        leads = answer["is_accepted"] and recipe.best_answer == "accepted"
        return not leads, -(answer["score"] or 0), not answer["is_accepted"], answer["answer_id"]

    return sorted(answers, key=rank)


class Candidates:
    """One thread's answers, each judged once for both chat views."""

    def __init__(self, answers: list[Answer], recipe: Recipe) -> None:
        self._recipe = recipe
        self._judged = [(answer, body_reason(answer["body_markdown"])) for answer in ranked(answers, recipe)]

    def best(self) -> Answer | str:
        """The best answer that may be used. Without one, what is wrong with the best there is."""
        reasons = []
        for answer, reason in self._judged:
            if reason is None and scores_at_least(answer, self._recipe.min_answer_score):
                return answer
            reasons.append(reason or "low-answer-score")
        return reasons[0] if reasons else "no-answer"

    def pairs(self) -> list[tuple[Answer, Answer]] | str:
        """Chosen and rejected, widest margin first; or the first rule that no pair passed."""
        recipe = self._recipe
        by_text: dict[str, Answer] = {}
        for answer, reason in self._judged:
            if reason is None and answer["score"] is not None:
                by_text.setdefault(answer["body_markdown"], answer)
        if len(by_text) < 2:
            return "fewer-than-two-answers" if len(self._judged) < 2 else "fewer-than-two-usable-answers"
        pairs = [pair for pair in permutations(by_text.values(), 2) if _margin(pair) >= recipe.min_margin]
        if not pairs:
            return "small-margin"
        pairs = [pair for pair in pairs if scores_at_least(pair[0], recipe.min_answer_score)]
        if not pairs:
            return "low-answer-score"
        if recipe.chosen_later:
            pairs = [pair for pair in pairs if pair[0]["creation_date"] > pair[1]["creation_date"]]
        return heapq.nlargest(recipe.max_pairs, pairs, key=_margin) or "chosen-not-later"


def _margin(pair: tuple[Answer, Answer]) -> int:
    return (pair[0]["score"] or 0) - (pair[1]["score"] or 0)
