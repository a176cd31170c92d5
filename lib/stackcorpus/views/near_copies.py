"""Finds the questions that nearly repeat an older one in another split, by MinHash."""

from array import array
from itertools import pairwise

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from rensa import RMinHash

from stackcorpus.model.record import Thread
from stackcorpus.views.words import words_of

NEAR_COPY = "near-copy"

# Two questions are compared if all the hashes of any one band agree. With a tenth of the words changed, about
# 80% of the pairs of words are shared, and the chance that no band agrees is below one in a billion.
_BANDS, _HASHES_IN_A_BAND, _HASH_BYTES = 36, 3, 4
_HASHES = _BANDS * _HASHES_IN_A_BAND
_LEAST_SIMILARITY = 0.45
_FEWEST_WORDS = 8  # Shorter questions are alike by chance.
_SHORT_BODY = 30  # Words. A longer one is compared without its title, which a cross-post often changes.


def signature(thread: Thread) -> bytes | None:
    words = words_of(thread["body_markdown"])
    if len(words) < _SHORT_BODY:
        words = words_of(thread["title"]) + words
    if len(words) < _FEWEST_WORDS:
        return None
    minhash = RMinHash(num_perm=_HASHES, seed=0)
    minhash.update(list(map(" ".join, pairwise(words))))
    return array("I", minhash.digest()).tobytes()


def near_copies(questions: DataFrame) -> DataFrame:
    """The rows to leave out. Each has `signature`, its split as `place`, and `age`, a key in order of time.

    A question is compared only with the oldest in each of its bands, so a thousand copies cost a thousand
    comparisons and not a million.
    """
    bands = (F.xxhash64(F.lit(band), _piece("signature", band, _HASHES_IN_A_BAND)) for band in range(_BANDS))
    same_band = Window.partitionBy("band")  # In no order, because Spark sorts by one number much faster.
    candidates = (
        questions.select("age", "place", F.explode(F.array(*bands)).alias("band"))
        .select(
            "age",
            "place",
            F.min("age").over(same_band).alias("older_age"),
            F.min_by("place", "age").over(same_band).alias("older_place"),
        )
        .where(F.col("place") != F.col("older_place"))
        .select("age", "older_age")
        .distinct()
    )
    older = questions.select(F.col("age").alias("older_age"), F.col("signature").alias("older_signature"))
    agreeing = F.filter(
        F.sequence(F.lit(0), F.lit(_HASHES - 1)),
        lambda number: _piece("signature", number) == _piece("older_signature", number),
    )
    pairs = candidates.join(older, "older_age").join(questions, "age")
    return pairs.where(F.size(agreeing) >= _LEAST_SIMILARITY * _HASHES)


def _piece(signature: str, number: int | Column, hashes: int = 1) -> Column:
    size = hashes * _HASH_BYTES
    return F.substring(signature, F.lit(number * size + 1), F.lit(size))
