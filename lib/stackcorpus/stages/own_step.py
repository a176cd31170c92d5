"""Runs a user's function on the threads that would ship, and accounts for what it drops."""

from collections.abc import Callable, Iterator

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, FractionalType, IntegralType, StructType

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.quality.choosing import ADDED, OWN_STEP, held_back
from stackcorpus.quality.survey import POST_KINDS
from stackcorpus.spark.boundary import spark_schema
from stackcorpus.tables import RECORD_SCHEMA

Step = Callable[[DataFrame], DataFrame]

_KEY = ["site", "question_id"]
_COUNTS = """named_struct(
    'questions', 1L, 'answers', bigint(size(answers)),
    'comments', aggregate(answers, bigint(size(comments)), (so_far, answer) -> so_far + size(answer.comments))
)"""
_DROPPED_POSTS = ", ".join(
    f"named_struct('kind', '{kind}', 'fate', 'held_back', 'reason', '{OWN_STEP}',"
    f" 'count', in_record.{kind} - kept.{kind}, 'detail', string(NULL))"
    for kind in POST_KINDS
)


def name_of(step: Step) -> str:
    return getattr(step, "__name__", type(step).__name__)


def with_step(threads: DataFrame, step: Step) -> DataFrame:
    """`threads` are rows of the `threads` table.

    Columns that the step adds go into the struct `added`, whose metadata has their descriptions.
    """
    records = _with_totals_lowered(_as_records(step(threads.select(*RECORD_SCHEMA.names))))
    accounts = threads.drop(*(name for name in RECORD_SCHEMA.names if name not in _KEY))
    # A full join, so that a thread which the step made up stays, for `require_no_new_posts` to find.
    rows = accounts.join(records.withColumn("kept", F.expr(_COUNTS)), _KEY, "full")
    losses = F.expr(f"concat(losses, filter(array({_DROPPED_POSTS}), loss -> loss.count != 0))")
    rows = rows.withColumns({"losses": losses, "in_record": F.coalesce("kept", "in_record")})
    return held_back(rows, F.col("kept").isNull(), OWN_STEP).drop("kept")


def require_no_new_posts(rows: DataFrame) -> None:
    """`rows` came from `with_step`. A post that no source gave would have no place in the ledger."""
    is_new = F.expr("inputs IS NULL OR exists(losses, loss -> loss.count < 0)")
    threads = rows.groupBy(*_KEY).agg((F.max(is_new) | (F.count("*") > 1)).alias("has_new_posts"))
    if found := threads.where("has_new_posts").first():
        raise StackcorpusError(
            f"Your step added or repeated posts, as in question {found.question_id} of {found.site}. "
            "A step may drop and change posts and add columns, but must keep `site` and `question_id`."
        )


def _as_records(result: object) -> DataFrame:
    if not isinstance(result, DataFrame):
        raise UsageError(f"Your step returned {type(result).__name__}. It must return a Spark DataFrame.")
    if len({name.lower() for name in result.columns}) < len(result.columns):
        raise UsageError("Your step returned two columns of one name. Drop or rename one of them.")
    record = spark_schema(RECORD_SCHEMA)
    own = StructType([field for field in result.schema if field.name in record.names])
    wanted, given = set(_paths(record)), set(_paths(own))
    if lost := wanted - given:
        raise UsageError(f"Your step lost the field `{min(lost)}`. It must keep every field of the record.")
    if nested := given - wanted:
        raise UsageError(f"Your step added `{min(nested)}`. Only the thread itself can get new columns.")
    added = [field for field in result.schema if field.name not in record.names]
    try:
        result = result.to(StructType([*record, *added]))
        result.schema  # noqa: B018  # Spark Connect checks a plan only when it is asked about it.
    except AnalysisException as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"Your step changed the type of a field of the record: {cause}") from error
    if not added:
        return result
    columns = (_as_json_holds(result[f"`{f.name}`"], f.dataType).alias(f.name) for f in added)
    descriptions = {field.name: str(field.metadata.get("comment", "")) for field in added}
    return result.select(*record.names, F.struct(*columns).alias(ADDED, metadata=descriptions))


def _paths(shape: DataType, prefix: str = "") -> Iterator[str]:
    if isinstance(shape, ArrayType):
        yield from _paths(shape.elementType, prefix)
    for field in shape if isinstance(shape, StructType) else ():
        yield prefix + field.name
        yield from _paths(field.dataType, f"{prefix}{field.name}.")


def _as_json_holds(value: Column, shape: DataType) -> Column:
    """JSON has one kind of integer and one of fraction, and no NaN or infinity."""
    if isinstance(shape, IntegralType):
        return value.cast("long")
    if isinstance(shape, FractionalType):
        return F.when(F.abs(value.cast("double")) < float("inf"), value.cast("double"))
    if isinstance(shape, ArrayType):
        return F.transform(value, lambda item: _as_json_holds(item, shape.elementType))
    if isinstance(shape, StructType):
        fields = (_as_json_holds(value[field.name], field.dataType).alias(field.name) for field in shape)
        return F.when(value.isNotNull(), F.struct(*fields))
    return value


def _with_totals_lowered(records: DataFrame) -> DataFrame:
    """A thread that the step took answers or comments from stays whole, as one does after `forget`."""

    def recounted(post: Callable[[str], Column], posts: str) -> dict[str, Column]:
        left = F.size(post(posts)).cast("long")
        total = post(f"{posts}_total") - (post(f"{posts}_included") - left)
        return {f"{posts}_total": total, f"{posts}_included": left}

    def answer_recounted(answer: Column) -> Column:
        changed = answer
        for name, value in recounted(answer.getField, "comments").items():
            changed = changed.withField(name, value)
        return changed

    of_answers = recounted(F.col, "answers")
    lost_answers = F.size("answers") < F.col("answers_included")
    has_accepted = F.array_contains("answers.is_accepted", True)
    is_answered = F.coalesce(has_accepted | (F.array_max("answers.score") > 0), F.lit(False))
    return records.withColumns(
        {
            **recounted(F.col, "comments"),
            **of_answers,
            "answer_count": of_answers["answers_total"],
            "answers": F.transform("answers", answer_recounted),
            "accepted_answer_id": F.when(has_accepted | ~lost_answers, F.col("accepted_answer_id")),
            "is_answered": F.when(lost_answers, is_answered).otherwise(F.col("is_answered")),
        }
    )
