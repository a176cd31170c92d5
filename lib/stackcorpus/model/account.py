"""The columns of `threads` that stand beside the record: what went in, and what became of it."""

from typing import Literal, TypedDict

Status = Literal[
    "whole",  # Ships.
    "partial",  # Ships only with --include-partial; otherwise it is held back for `reason`.
    "none",  # There is no record to ship: its columns are null, and `losses` says why.
]
Fate = Literal["held_back", "quarantined"]


class Counts(TypedDict):
    questions: int
    answers: int
    comments: int


class Loss(TypedDict):
    """Inputs that are not in the record."""

    kind: Literal["questions", "answers", "comments", "pages", "rows"]  # Rows: a dump's, of no known kind.
    fate: Fate
    reason: str  # A short slug, to count by.
    count: int
    detail: str | None  # For a person: which page or row, and the cause. Never a post's text or a name.


class Inputs(Counts):
    pages: int  # Question pages, further pages and comment lists, quarantined ones included.
    rows: int


class Fidelity(TypedDict):
    """Bodies of the chosen capture. Each is checked for its code and math; a sample is rendered back."""

    checked: int
    check_failed: int
    sampled: int
    sample_failed: int


class Account(TypedDict):
    status: Status
    reason: str | None  # Unless whole: missing-answers, missing-comments, deleted, forgotten, ...
    line_bytes: int  # About how long the record is as a line of JSON.
    inputs: Inputs  # For questions, answers and comments: inputs = in_record + losses.
    in_record: Counts
    losses: list[Loss]
    fidelity: Fidelity
