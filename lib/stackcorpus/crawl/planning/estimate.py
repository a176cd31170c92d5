"""How many requests a site of a given size takes. docs/crawling.md says where the ratios come from."""

import math
from dataclasses import astuple, dataclass
from typing import Self

from stackcorpus.crawl.api.client import Size
from stackcorpus.crawl.frontier.walks import PAGE_SIZE, api_replies_for
from stackcorpus.network.urls import ANSWERS_PER_PAGE

COMMENTS_SHOWN = 5
ANSWERS_PER_QUESTION, COMMENTS_PER_QUESTION = 1.53, 4.27  # Of the network, where a source does not say.
LISTS_PER_COMMENT = (0.035, 0.11)
FURTHER_PAGES_PER_ANSWER = (0.00002, 0.0014)
PAGE_BYTES, LIST_BYTES = 45_000, 3_000  # Compressed.


@dataclass(frozen=True)
class Range:
    low: float = 0
    high: float = 0

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def __mul__(self, factor: float) -> "Range":
        return Range(self.low * factor, self.high * factor)

    def show(self, decimals: int = 0) -> str:
        low, high = (f"{value:,.{decimals}f}" for value in astuple(self))
        return low if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Estimate:
    listings: Range
    questions: Range
    answer_pages: Range
    comment_lists: Range
    api_requests: int  # If the API is used instead.
    most_comment_lists: int  # Reached if every post with comments had exactly one hidden.

    @classmethod
    def of(cls, size: Size) -> Self:
        questions = size.questions
        answers = questions * ANSWERS_PER_QUESTION if size.answers is None else size.answers
        comments = questions * COMMENTS_PER_QUESTION if size.comments is None else size.comments
        most_lists = int(min(questions + answers, comments // (COMMENTS_SHOWN + 1)))
        listings = max(1, math.ceil(questions / PAGE_SIZE))
        return cls(
            Range(listings, listings),
            Range(questions, questions),
            _share(answers, FURTHER_PAGES_PER_ANSWER, int(answers // (ANSWERS_PER_PAGE + 1))),
            _share(comments, LISTS_PER_COMMENT, most_lists),
            1 + api_replies_for(questions),  # One asks for the site's total.
            most_lists,
        )

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(*(getattr(self, name) + getattr(other, name) for name in vars(self)))

    @property
    def requests(self) -> Range:
        return self.listings + self.questions + self.answer_pages + self.comment_lists

    @property
    def stored_bytes(self) -> Range:
        pages = self.listings + self.questions + self.answer_pages
        return pages * PAGE_BYTES + self.comment_lists * LIST_BYTES


def _share(number: float, ratios: tuple[float, float], cap: int) -> Range:
    return Range(min(cap, math.floor(number * ratios[0])), min(cap, math.ceil(number * ratios[1])))
