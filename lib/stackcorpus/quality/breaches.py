"""Tests every promise on every thread, answer and comment, in one pass over the threads."""

from collections.abc import Collection, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from stackcorpus.lake import sql_text
from stackcorpus.markdown import LINK_ARTIFACT_HINT, has_link_artifact
from stackcorpus.quality.choosing import outside
from stackcorpus.quality.promises import IDS, PROMISES, SUITES, link_of
from stackcorpus.spark.boundary import map_batches

EXAMPLES = 20
THREAD_LINK = link_of("threads", "question_id")
_SUITE_NUMBERS = {suite: number for number, suite in enumerate(SUITES)}
_BITS = {name: 1 << number for number, name in enumerate(PROMISES)}
_THREAD_KEY = "concat_ws(' ', site, question_id) AS thread"  # Never null, so that it always joins.
_VERDICTS = pa.schema([("thread", pa.string()), ("id", pa.int64()), ("broken", pa.int64())])


def column_of(name: str) -> str:
    return name.replace(".", "__")


def breaches(
    threads: DataFrame, include_partial: bool, math_sites: Sequence[str], passed_sites: Collection[str] = ()
) -> DataFrame:
    """For each thread, and each promise, the lowest id of a post that breaks it; null if none does.

    No promise spans two sites, so the posts of sites that have passed before need not be read.
    """
    to_check = outside(threads, passed_sites)
    lowest = (
        F.expr(f"min(IF(broken & {bit}L != 0, id, NULL)) AS {column_of(name)}") for name, bit in _BITS.items()
    )
    found = _posts_in_doubt(to_check, include_partial, math_sites).groupBy("thread").agg(*lowest)
    # Great Expectations also counts the rows. Spark skips a left join for that, and so reads no body.
    return threads.selectExpr("site", "question_id", _THREAD_KEY).join(found, "thread", "left").drop("thread")


def _posts_in_doubt(threads: DataFrame, include_partial: bool, math_sites: Sequence[str]) -> DataFrame:
    # The verdicts get a select of their own, because Spark would interpret them inside `inline`, slowly.
    # A plain `inline` would also compute them a second time, to filter out empty arrays.
    posts = (
        threads.withColumn("include_partial", F.lit(include_partial))
        .selectExpr("site", "question_id", f"{_verdicts_of_thread()} AS verdicts")
        .selectExpr("site", "question_id", "inline_outer(verdicts)")
    )
    is_repeated = F.count("*").over(Window.partitionBy("id", "suite", "site")) > 1
    broken = F.col("broken") + F.when(is_repeated, F.expr(_bit_of("unique_id"))).otherwise(0)
    in_doubt = (
        posts.withColumn("broken", broken)
        .where("broken != 0 OR suspect IS NOT NULL")
        .selectExpr(_THREAD_KEY, "id", "broken", "suspect", "site", f"{_bit_of('no_link_artifact')} AS bit")
    )
    return map_batches(in_doubt, partial(map, partial(_with_link_artifacts, math_sites)), _VERDICTS)


def _verdicts_of_thread() -> str:
    def of(posts: str, suite: str) -> str:
        return f"coalesce(transform({posts}, post -> {_verdict(suite)}), array())"

    # Gathering the comments into one array first would copy every body.
    under_answers = f"flatten(transform(answers, parent -> {of('parent.comments', 'comments')}))"
    own = f"array({_verdict('threads').replace('post.', '')})"
    parts = (own, of("answers", "answers"), of("comments", "comments"), f"coalesce({under_answers}, array())")
    return f"concat({', '.join(parts)})"


def _verdict(suite: str) -> str:
    """SQL on `post`: a bit for each promise that it breaks, and its body if Python must parse that."""
    bits = (
        f"IF({promise.condition}, 0L, {_BITS[name]}L)"
        for name, promise in PROMISES.items()
        if promise.condition and name.startswith(f"{suite}.")
    )
    body = "post.body_markdown"
    is_suspect = f"contains({body}, '](') AND {body} RLIKE {sql_text(LINK_ARTIFACT_HINT)}"
    return (
        f"named_struct('suite', {_SUITE_NUMBERS[suite]}, 'id', coalesce(post.{IDS[suite]}, 0),"
        f" 'broken', {' | '.join(bits)}, 'suspect', IF({is_suspect}, {body}, NULL))"
    )


def _bit_of(promise: str) -> str:
    cases = (f"WHEN {number} THEN {_BITS[f'{suite}.{promise}']}L" for suite, number in _SUITE_NUMBERS.items())
    return f"CASE suite {' '.join(cases)} END"


def _with_link_artifacts(math_sites: Sequence[str], batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = (batch[name].to_pylist() for name in ("broken", "suspect", "site", "bit"))
    broken = [
        bits | bit if body and has_link_artifact(body, site, math_sites=math_sites) else bits
        for bits, body, site, bit in zip(*columns, strict=True)
    ]
    return pa.record_batch([batch["thread"], batch["id"], pa.array(broken, pa.int64())], _VERDICTS)


def examples(found: DataFrame, names: list[str]) -> dict[str, tuple[int, list[str]]]:
    """For each broken promise: in how many threads, and the first few of them."""
    pairs = ", ".join(f"'{name}', {_named(name)}" for name in names)
    broken = found.selectExpr(f"stack({len(names)}, {pairs}) AS (name, link)").where("link IS NOT NULL")
    by_name = Window.partitionBy("name")
    ranked = broken.withColumns(
        {"threads": F.count("*").over(by_name), "rank": F.row_number().over(by_name.orderBy("link"))}
    )
    result: dict[str, tuple[int, list[str]]] = {}
    for name, link, threads, _ in sorted(ranked.where(f"rank <= {EXAMPLES}").collect()):
        result.setdefault(name, (threads, []))[1].append(link)
    return result


def _named(name: str) -> str:
    suite, breach = name.partition(".")[0], column_of(name)
    thread = f"coalesce({THREAD_LINK}, 'a thread with no site or id')"
    if suite == "threads":
        return f"IF({breach} IS NULL, NULL, {thread})"
    return f"concat({thread}, ' (', coalesce({link_of(suite, breach)}, string({breach})), ')')"
