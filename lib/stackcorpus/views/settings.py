"""What `views` keeps and how it shapes it."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stackcorpus.network.licenses import LICENSES
from stackcorpus.release.filters import Day, Filters, Presence
from stackcorpus.release.settings import OutputSettings
from stackcorpus.settings import POSITIONAL, Location
from stackcorpus.views.rules import MASKS, RULES

VIEW_NAMES = ("pretrain", "sft", "preference", "retrieval")
SHORTEST_MATCH = 5  # Words. Anything shorter is in thousands of innocent threads.


def _license(text: object) -> str:
    version = re.sub(r"^cc[ _-]?by[ _-]?sa[ _-]?", "", str(text).strip().lower())
    for name in LICENSES:
        if version in (name[-3:], name[-3:].removesuffix(".0")):
            return name
    raise ValueError(f"{text!r} is no licence of the network; give 2.5, 3.0 or 4.0")


def _among(names: Sequence[str], what: str) -> AfterValidator:
    """Accepts these names in any order and also separated by commas, and puts them in their own order."""

    def check(texts: tuple[str, ...]) -> tuple[str, ...]:
        given = set(" ".join(texts).lower().replace(",", " ").replace("_", "-").split())
        if unknown := sorted(given.difference(names)):
            raise ValueError(f"{unknown[0]!r} is no {what}; give {', '.join(names)}")
        return tuple(name for name in names if name in given)

    return AfterValidator(check)


class Recipe(Filters):
    """Everything that decides the records, apart from the benchmarks."""

    view: Annotated[tuple[str, ...], _among(VIEW_NAMES, "view")] = Field(
        VIEW_NAMES, description="make only these views"
    )
    skip_rule: Annotated[tuple[str, ...], _among(RULES, "rule")] = Field(
        (), description=f"turn off these rules: {', '.join(RULES)}"
    )
    # Views apply the days to answers and comments too.
    since: Day | None = Field(None, description="leave out posts created before this day, in UTC")
    until: Day | None = Field(None, description="leave out posts created after this day, in UTC")
    license: tuple[Annotated[str, BeforeValidator(_license)], ...] = Field(
        (), description="only posts under these versions of CC BY-SA: 2.5, 3.0, 4.0"
    )

    comments: bool = Field(False, description="put comments in the pre-training documents")
    unanswered: Presence = Field("include", description="pre-training documents without an answer")
    min_answer_score: int = Field(1, description="the least score of a chat answer or a chosen one")
    best_answer: Literal["accepted", "score"] = Field(
        "accepted", description="what decides first which answer is the best"
    )
    min_margin: int = Field(2, ge=1, description="how far a chosen answer must outscore the rejected one")
    min_ratio: float = Field(
        2, ge=1, description="how many times the rejected answer's score a chosen one needs"
    )
    max_rejected_score: int = Field(
        5, description="an answer that scores more is well received, and never rejected"
    )
    balance_length: bool = Field(False, description="leave out pairs until the longer answer wins only half")
    max_pairs: int = Field(3, ge=1, description="the most preference pairs from one thread")
    chosen_later: bool = Field(True, description="a chosen answer must be later than the rejected one")

    validation_percent: float = Field(1, ge=0, le=100, description="the validation split's share")
    test_percent: float = Field(1, ge=0, le=100, description="the test split's share")
    redact: bool = Field(True, description="mask credentials, e-mail addresses and public IP addresses")

    @cached_property
    def rules(self) -> frozenset[str]:
        """The rules that are on."""
        return frozenset(RULES).difference(self.skip_rule, () if self.redact else MASKS)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not self.view:
            raise ValueError("--view names no view")
        if self.validation_percent + self.test_percent > 100:
            raise ValueError("--validation-percent and --test-percent add up to more than 100")
        return self


class ViewsSettings(Recipe, OutputSettings):
    release: Annotated[Location, POSITIONAL] = Field(description="the folder that `build` wrote")
    out: Location = Field(description="the views: a new folder or an object-store URI")
    overwrite: bool = Field(False, description="replace the views that are there")
    decontaminate: tuple[Path, ...] = Field(
        (),
        description="benchmark files (text, JSONL, JSON, CSV, Parquet): threads that quote them are left out",
    )
    benchmark_field: tuple[str, ...] = Field(
        (), description="only these keys or columns of the benchmark files (default: all)"
    )
    ngram: int = Field(13, ge=SHORTEST_MATCH, description="how many words in a row make a benchmark hit")
    tokenizer: str | None = Field(
        None,
        description="count tokens with this Hugging Face tokenizer: a name, a folder or a tokenizer.json",
    )
