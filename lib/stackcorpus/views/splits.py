"""Which split a thread is in, and which threads would carry one question into two splits.

A question that is no duplicate is placed by its own id alone, so no thread that arrives later can move it.
Where a thread belongs in two splits at once, it is left out instead.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256

from stackcorpus.model.record import Thread
from stackcorpus.views.settings import Recipe

SPLITS = ("train", "validation", "test")
TARGETS_DISAGREE = "targets-in-different-splits"
EXACT_COPY = "exact-copy"
COPY_ELSEWHERE = "same-question-in-another-split"

Graph = Mapping[int, Sequence[int]]


def own_split(site: str, question_id: int, recipe: Recipe) -> str:
    percent = int.from_bytes(sha256(f"{site}/{question_id}".encode()).digest()[:6]) / 2**48 * 100
    # Test and validation grow from opposite ends, so resizing one never trades threads with the other.
    if percent < recipe.test_percent:
        return "test"
    return "validation" if percent >= 100 - recipe.validation_percent else "train"


def duplicate_splits(site: str, targets: Graph, recipe: Recipe) -> dict[int, str]:
    """For each duplicate, the split of the questions at which its chains end, or TARGETS_DISAGREE."""
    duplicates: dict[int, list[int]] = defaultdict(list)
    for question, its_targets in targets.items():
        for target in its_targets:
            duplicates[target].append(question)
    ends = defaultdict(list)
    for end in _chain_ends(targets, duplicates):
        ends[own_split(site, end, recipe)].append(end)
    found: dict[int, str] = {}
    for split, questions in ends.items():
        for question in _reach(questions, duplicates, set()):
            found[question] = TARGETS_DISAGREE if question in found else split
    return {question: found[question] for question in targets}


def _chain_ends(targets: Graph, duplicates: Graph) -> Iterator[int]:
    """The questions that lead nowhere, and the lowest id of each cycle that has no way out."""
    seen: set[int] = set()
    starts = [question for question in duplicates if _reach([question], duplicates, seen)]
    # A start that no later start reaches lies at an end, as in Kosaraju's algorithm.
    seen.clear()
    for start in reversed(starts):
        if _reach([start], duplicates, seen):
            yield min(_reach([start], targets, set()))


def _reach(starts: list[int], graph: Graph, seen: set[int]) -> list[int]:
    """What the starts lead to, themselves included, that was not yet seen."""
    found, waiting = [], list(starts)
    while waiting:
        if (question := waiting.pop()) not in seen:
            seen.add(question)
            found.append(question)
            waiting.extend(graph.get(question, ()))
    return found


def fingerprints(thread: Thread) -> tuple[bytes, list[bytes]]:
    """Of the question's title and body, and of each answer's body."""
    question = f"{thread['title']}\n{thread['body_markdown']}"
    return _digest(question), [_digest(answer["body_markdown"]) for answer in thread["answers"]]


def _digest(text: str) -> bytes:
    return sha256(text.strip().encode()).digest()[:16]


class SameQuestion:
    """Judges the threads that ask one question in the same words, oldest first."""

    def __init__(self) -> None:
        self._split: str | None = None
        self._answers: set[bytes] = set()

    def place(self, split: str, answers: Iterable[bytes]) -> str:
        """The thread's split, or why it is left out. A later one ships only with answers all its own."""
        answers = set(answers)
        if self._split and not (answers and answers.isdisjoint(self._answers)):
            return EXACT_COPY
        if self._split not in (None, split):
            return COPY_ELSEWHERE
        self._split = split
        self._answers |= answers
        return split
