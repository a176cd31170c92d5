"""Compares threads across the whole release, on a few narrow columns.

The only text that is shuffled is that of duplicates, on their way to the originals that they are paired with.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TypedDict

import orjson
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from stackcorpus.model.arrow_rows import Row, batches_of
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.release.manifest import Shard
from stackcorpus.release.reader import map_shards
from stackcorpus.spark.boundary import map_batches, map_rows
from stackcorpus.storage import Place
from stackcorpus.views.filters import thread_reason
from stackcorpus.views.near_copies import NEAR_COPY, near_copies, signature
from stackcorpus.views.settings import Recipe
from stackcorpus.views.source import threads_in
from stackcorpus.views.splits import SPLITS, SameQuestion, duplicate_splits, fingerprints, own_split

MOST_DUPLICATES = 10  # Paired with one original. A famous question has thousands.
_KEY = ["site", "question_id"]


class _Located(TypedDict):
    path: str  # Of the release's shard.
    site: str
    question_id: int


class _Placed(_Located):
    place: str  # A split, or the reason for which the thread has none.


class _Summary(_Placed):
    age: int
    duplicate_of: list[int]
    question: bytes | None  # None when a filter drops the thread, which may still link a chain of duplicates.
    answers: list[bytes]
    signature: bytes | None


class _Duplicate(_Located):
    duplicate_of: list[int]
    duplicate: bytes | None  # The whole thread as JSON, if it is a duplicate.


_PLACED, _SUMMARIES, _DUPLICATES = map(arrow_schema, (_Placed, _Summary, _Duplicate))


def placements(spark: SparkSession, root: Place, shards: Sequence[Shard], recipe: Recipe) -> DataFrame:
    """What a shard's task cannot see by itself, in rows of `path`, `question_id`, `place` and `duplicate`.

    A row gives a thread's place, or one of its duplicates. A thread without a place takes its own split.
    """

    def read(rows: Callable[[Place, Recipe, Shard], Iterator[Row]], schema: pa.Schema) -> DataFrame:
        return map_shards(spark, shards, lambda shard: batches_of(rows(root, recipe, shard), schema), schema)

    # Only a site's duplicates must meet in one task. Every use of `questions` starts from this one shuffle.
    by_site = read(_summaries, _SUMMARIES).repartition(
        "site", F.when(F.size("duplicate_of") == 0, F.col("path"))
    )
    followed = map_batches(by_site, partial(_follow_duplicates, recipe), _SUMMARIES)
    questions = followed.where(F.col("question").isNotNull())
    places = _duplicates_and_copies(questions)
    if NEAR_COPY in recipe.rules:
        places = _with_near_copies(places, questions)
    if "retrieval" in recipe.view:
        return _with_duplicates(places, read(_duplicates, _DUPLICATES))
    return places.select("path", "question_id", "place", F.lit(None).cast("binary").alias("duplicate"))


def _duplicates_and_copies(questions: DataFrame) -> DataFrame:
    is_repeated = F.count("*").over(Window.partitionBy("question")) > 1
    unusual = (
        questions.drop("signature")
        .repartition("question")
        .withColumn("is_unusual", (F.size("duplicate_of") > 0) | is_repeated)
        .where("is_unusual")
        .sortWithinPartitions("question", "age")
    )
    return map_rows(unusual, _judge_copies, _PLACED)


def _with_near_copies(places: DataFrame, questions: DataFrame) -> DataFrame:
    shipping = questions.where(F.col("place").isin(*SPLITS) & F.col("signature").isNotNull())
    copies = near_copies(shipping).select("path", *_KEY, F.lit(NEAR_COPY).alias("place"))
    # Any other reason goes before this one, and this one before a split.
    rank = F.when(F.col("place").isin(*SPLITS), 2).when(F.col("place") == NEAR_COPY, 1).otherwise(0)
    return places.unionByName(copies).groupBy("path", *_KEY).agg(F.min_by("place", rank).alias("place"))


def _with_duplicates(places: DataFrame, threads: DataFrame) -> DataFrame:
    """Each thread keeps a row, and a duplicate that ships sends one more to each of its originals."""
    originals = F.when(F.col("place").isin(*SPLITS), F.array_remove("duplicate_of", F.col("question_id")))
    addressees = F.array_union(F.array("question_id"), F.coalesce(originals, F.array()))
    rows = threads.join(places.drop("path"), _KEY, "left").withColumn("addressee", F.explode(addressees))
    is_own = F.col("addressee") == F.col("question_id")
    own_row_first = Window.partitionBy("site", "addressee").orderBy(~is_own, "question_id")
    return (
        rows.withColumn("duplicate", F.when(~is_own, F.col("duplicate")))
        .select(
            F.first(F.when(is_own, F.col("path"))).over(own_row_first).alias("path"),
            F.col("addressee").alias("question_id"),
            F.when(is_own, F.col("place")).alias("place"),
            "duplicate",
            F.row_number().over(own_row_first).alias("number"),
        )
        .where(F.col("place").isNotNull() | F.col("number").between(2, MOST_DUPLICATES + 1))
        .drop("number")
    )


def _summaries(root: Place, recipe: Recipe, shard: Shard) -> Iterator[Row]:
    for thread in threads_in(root, shard):
        question, answers = (None, []) if thread_reason(thread, recipe) else fingerprints(thread)
        if question or thread["duplicate_of"]:
            site, number = thread["site"], thread["question_id"]
            second = int(datetime.fromisoformat(thread["creation_date"]).timestamp())
            yield {
                "path": shard["path"],
                "site": site,
                "question_id": number,
                "place": own_split(site, number, recipe),
                # Among the threads of one second, the site and the id tell them apart.
                "age": (second << 31) + (zlib.crc32(site.encode()) + number) % 2**31,
                "duplicate_of": thread["duplicate_of"],
                "question": question,
                "answers": answers,
                "signature": signature(thread) if question and NEAR_COPY in recipe.rules else None,
            }


def _duplicates(root: Place, recipe: Recipe, shard: Shard) -> Iterator[Row]:
    for thread in threads_in(root, shard):
        yield {
            "path": shard["path"],
            "site": thread["site"],
            "question_id": thread["question_id"],
            "duplicate_of": thread["duplicate_of"],
            "duplicate": orjson.dumps(thread) if thread["duplicate_of"] else None,
        }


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
