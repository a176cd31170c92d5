"""Brings the two copies of each thread together. Shards are sorted by id, so no text is shuffled."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import groupby, pairwise
from operator import itemgetter
from sys import maxsize
from typing import NamedTuple, TypedDict

import pyarrow as pa
from pyspark.sql import SparkSession

from stackcorpus.errors import StackcorpusError
from stackcorpus.release.manifest import Shard, site_of_shard
from stackcorpus.release.reader import map_shards
from stackcorpus.release.shard_files import open_lines
from stackcorpus.storage import Place

# Inside a string, the quotes would be escaped.
_QUESTION_ID = re.compile(rb'"question_id":\s*(-?\d+)')
_FIRST_IDS = pa.schema([("path", pa.string()), ("first", pa.int64())])


class Span(NamedTuple):
    """A shard, and the ids that it may hold."""

    first: int
    end: int  # The next shard's first id.
    place: Place
    size: int


class IdRange(TypedDict):
    """One task's share of a site."""

    site: str
    number: int
    first: int
    end: int
    old: list[Span]
    new: list[Span]
    uncompressed_bytes: int


def spans_by_site(spark: SparkSession, root: Place, shards: Sequence[Shard]) -> dict[str, list[Span]]:
    def first_id(shard: Shard) -> Iterator[pa.RecordBatch]:
        with open_lines(root / shard["path"]) as lines:
            if line := lines.readline():
                yield pa.record_batch([[shard["path"]], [_id_in(line, root / shard["path"])]], _FIRST_IDS)

    sizes = {shard["path"]: shard["uncompressed_bytes"] for shard in shards}
    starts = defaultdict(list)
    for path, first in map_shards(spark, shards, first_id, _FIRST_IDS).collect():
        starts[site_of_shard(path)].append((first, path))
    return {
        site: [
            Span(first, end, root / path, sizes[path])
            for (first, path), (end, _) in pairwise([*sorted(its_starts), (maxsize, "")])
        ]
        for site, its_starts in starts.items()
    }


def id_ranges(site: str, old: list[Span], new: list[Span]) -> list[IdRange]:
    """A shard that reaches into two ranges is read for both.

    So each range is at least twice as large as any shard, which keeps the whole in proportion to the input.
    """
    least = 2 * max(span.size for span in old + new)
    cuts: list[int] = []
    taken = least
    for span in sorted(old + new, key=itemgetter(0)):
        if taken >= least and span.first not in cuts[-1:]:
            cuts.append(span.first)
            taken = 0
        taken += span.size
    ranges = []
    for number, (first, end) in enumerate(pairwise([*cuts, maxsize])):
        before, after = ([s for s in spans if s.first < end and first < s.end] for spans in (old, new))
        size = sum(span.size for span in before + after)
        ranges.append(
            IdRange(
                site=site, number=number, first=first, end=end, old=before, new=after, uncompressed_bytes=size
            )
        )
    return ranges


def paired_lines(ids: IdRange) -> Iterator[tuple[int, bytes | None, bytes | None]]:
    """Each question in the range: its id, and its line in the old release and in the new one."""
    both = merge(_lines(ids, ids["old"], "old"), _lines(ids, ids["new"], "new"))
    for number, copies in groupby(both, itemgetter(0)):
        lines = {side: line for _, side, line in copies}
        yield number, lines.get("old"), lines.get("new")


def _lines(ids: IdRange, spans: list[Span], side: str) -> Iterator[tuple[int, str, bytes]]:
    for span in spans:
        previous = span.first - 1
        with open_lines(span.place) as lines:
            for line in lines:
                number = _id_in(line, span.place)
                if not previous < number < span.end:
                    raise StackcorpusError(
                        f"{span.place} is not in order of question id, so it cannot be compared. "
                        "Give a release as stackcorpus wrote it."
                    )
                if number >= ids["end"]:
                    return
                if number >= ids["first"]:
                    yield number, side, line
                previous = number


def _id_in(line: bytes, shard: Place) -> int:
    if found := _QUESTION_ID.search(line):
        return int(found[1])
    raise StackcorpusError(f"{shard} has a line that is no thread. Run `verify` on its release.")
