"""Compares threads across the whole release, on a few narrow columns. No text is shuffled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TypedDict

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.release.manifest import Shard
from stackcorpus.release.reader import map_shards
from stackcorpus.spark.boundary import map_batches, map_rows
from stackcorpus.storage import Place
from stackcorpus.views.filters import thread_reason
from stackcorpus.views.settings import Recipe
from stackcorpus.views.source import threads_in
from stackcorpus.views.splits import SPLITS, SameQuestion, duplicate_splits, fingerprints, own_split


class Placed(TypedDict):
    path: str  # Of the release's shard.
    question_id: int
    place: str  # A split, or the reason for which the thread has none.


class _Summary(Placed):
    site: str
    creation_date: str
    duplicate_of: list[int]
    question: bytes | None  # None when a filter drops the thread, which may still link a chain.
    answers: list[bytes]


PLACED = arrow_schema(Placed)
_SUMMARIES = arrow_schema(_Summary)


def placements(spark: SparkSession, root: Place, shards: Sequence[Shard], recipe: Recipe) -> DataFrame:
    """A row for each duplicate and each copy. Every other thread takes its own split.

    One chain without a branch, so that the release is read once.
    """
    is_duplicate = F.size("duplicate_of") > 0
    is_repeated = F.count("*").over(Window.partitionBy("question")) > 1
    summaries = map_shards(spark, shards, partial(_summaries, root, recipe), _SUMMARIES)
    # Only a site's duplicates must meet in one task.
    by_site = summaries.repartition("site", F.when(~is_duplicate, F.col("path")))
    unusual = (
        map_batches(by_site, partial(_follow_duplicates, recipe), _SUMMARIES)
        .where(F.col("question").isNotNull())
        .repartition("question")
        .withColumn("is_unusual", is_duplicate | is_repeated)
        .where("is_unusual")
        .sortWithinPartitions("question", "creation_date", "site", "question_id")
    )
    return map_rows(unusual, _judge_copies, PLACED)


def _summaries(root: Place, recipe: Recipe, shard: Shard) -> Iterator[pa.RecordBatch]:
    rows: list[_Summary] = []
    for thread in threads_in(root, shard):
        question, answers = (None, []) if thread_reason(thread, recipe) else fingerprints(thread)
        if question or thread["duplicate_of"]:
            rows.append(
                {
                    "path": shard["path"],
                    "question_id": thread["question_id"],
                    "place": own_split(thread["site"], thread["question_id"], recipe),
                    "site": thread["site"],
                    "creation_date": thread["creation_date"],
                    "duplicate_of": thread["duplicate_of"],
                    "question": question,
                    "answers": answers,
                }
            )
        if len(rows) == 4096:
            yield pa.RecordBatch.from_pylist(rows, _SUMMARIES)
            rows = []
    yield pa.RecordBatch.from_pylist(rows, _SUMMARIES)


def _follow_duplicates(recipe: Recipe, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held = []
    targets: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for batch in batches:
        is_duplicate = pc.greater(pc.list_value_length(batch["duplicate_of"]), 0)
        yield batch.filter(pc.invert(is_duplicate))
        held.append(batch.filter(is_duplicate))
        for row in held[-1].select(["site", "question_id", "duplicate_of"]).to_pylist():
            targets[row["site"]][row["question_id"]] = row["duplicate_of"]
    found = {site: duplicate_splits(site, graph, recipe) for site, graph in targets.items()}
    for batch in held:
        places = [
            found[row["site"]][row["question_id"]]
            for row in batch.select(["site", "question_id"]).to_pylist()
        ]
        column = _SUMMARIES.get_field_index("place")
        yield batch.set_column(column, "place", pa.array(places, pa.string()))


def _judge_copies(rows: Iterator[Row]) -> Iterator[Row]:
    for _, same in groupby(rows, itemgetter("question")):
        group = SameQuestion()
        for row in same:
            yield (
                row | {"place": group.place(row["place"], row["answers"])} if row["place"] in SPLITS else row
            )
