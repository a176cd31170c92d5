"""Finds the threads that share a long run of words with a benchmark."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count
from sys import intern
from typing import Annotated, NamedTuple, TypedDict

from stackcorpus.model.record import Thread
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.views.benchmarks import Benchmark
from stackcorpus.views.settings import SHORTEST_MATCH
from stackcorpus.views.stock_text import telling_words
from stackcorpus.views.words import words_of


class Hit(TypedDict):
    """A row of contamination.csv. It quotes nothing, because the file lies beside the training data."""

    thread: Annotated[str, "The thread that was left out."]
    post: Annotated[str, "The first of its posts that quotes this benchmark."]
    benchmark: Annotated[str, "The benchmark's file."]
    line: Annotated[int, "The line, row or array element of that file, from 1."]
    words: Annotated[int, "How many words in a row they share."]


class _Text(NamedTuple):
    file: str
    first_line: int
    lines: str
    words: tuple[str, ...]

    def line_of(self, word: int) -> int:
        line_ends = accumulate(len(line.split()) for line in self.lines.split("\n"))
        return self.first_line + sum(end <= word for end in line_ends)


class BenchmarkIndex:
    """Indexes runs of five words, spaced so that every run of `ngram` words contains one of them."""

    def __init__(self, benchmarks: Sequence[Benchmark], ngram: int, counts_stock_text: bool = False) -> None:
        self._ngram, self._counts_stock_text = ngram, counts_stock_text
        self._anchors: dict[int, list[tuple[_Text, int]]] = defaultdict(list)
        for benchmark in benchmarks:
            for lines, first_line in benchmark.texts.items():
                text = _Text(benchmark.facts["file"], first_line, lines, tuple(map(intern, lines.split())))
                for start in range(0, len(text.words) - SHORTEST_MATCH + 1, ngram - SHORTEST_MATCH + 1):
                    if self._is_a_hit(text.words[max(0, start - ngram) : start + ngram], text):
                        self._anchors[hash(text.words[start : start + SHORTEST_MATCH])].append((text, start))

    def _is_a_hit(self, run: Sequence[str], text: _Text) -> bool:
        """Long enough, and with at least half as many telling words."""
        needed = min(self._ngram, len(text.words))
        return len(run) >= needed and (self._counts_stock_text or telling_words(run) >= needed / 2)

    def hits(self, thread: Thread) -> list[Hit]:
        """The first for each benchmark. Posts that the filters leave out count too: others reply to them."""
        found: dict[str, Hit] = {}
        for _, post in posts_of_thread(thread) if self._anchors else ():
            words = words_of(post["body_markdown"])
            if post is thread:
                words = words_of(thread["title"]) + words
            for place, text, start in self._candidates(words):
                if text.file in found:
                    continue
                if self._is_a_hit(_shared_run(words, place, text.words, start, self._ngram), text):
                    found[text.file] = {
                        "thread": thread["link"],
                        "post": post["link"],
                        "benchmark": text.file,
                        "line": text.line_of(start),
                        "words": len(_shared_run(words, place, text.words, start, len(words))),
                    }
        return list(found.values())

    def _candidates(self, words: list[str]) -> Iterator[tuple[int, _Text, int]]:
        keys = list(map(hash, zip(*(words[skip:] for skip in range(SHORTEST_MATCH)), strict=False)))
        for place in compress(count(), map(self._anchors.__contains__, keys)):
            for text, start in self._anchors[keys[place]]:
                yield place, text, start


def _shared_run(
    words: Sequence[str], place: int, text: Sequence[str], start: int, most: int
) -> Sequence[str]:
    """The words that both have around these positions, up to `most` on either side."""
    before = after = 0
    while before < min(place, start, most) and words[place - before - 1] == text[start - before - 1]:
        before += 1
    room = min(len(words) - place, len(text) - start, most)
    while after < room and words[place + after] == text[start + after]:
        after += 1
    return text[start - before : start + after]
