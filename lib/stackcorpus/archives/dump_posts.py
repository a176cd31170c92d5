"""raw_dumps -> the shape of `posts`.

Whatever a post needs from other rows is first gathered, without any body, into one row for each post.
The bodies are then shuffled once, to meet it.
"""

from collections.abc import Collection

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from stackcorpus.archives.dumps import history
from stackcorpus.archives.dumps.stored import by_site, stored_tables
from stackcorpus.lake import Lake
from stackcorpus.model import dump_row as tables
from stackcorpus.model.dump_row import ANSWER, QUESTION
from stackcorpus.spark.boundary import spark_schema
from stackcorpus.tables import POST_SCHEMA

_POST = ["post_id", "batch_id"]  # The id first, since Spark sorts by a prefix of the first key.
_EVENT = ("creation_date", "id", "type_id", "user_id", "revision", "detail", "originals")


def dump_sizes(lake: Lake, sites: Collection[str] = ()) -> dict[str, int]:
    """For the batch of each site's current dump, how many rows `dump_posts` gives."""
    stored = (table for table in stored_tables(lake) if not sites or table.site in sites)
    current = (dumps.current for dumps in by_site(stored).values() if dumps.current)
    sizes = {dump["Posts"].batch_id: sum(table.posts for table in dump.values()) for dump in current}
    return {batch_id: size for batch_id, size in sizes.items() if size}


def dump_posts(raw: DataFrame) -> DataFrame:
    """One row for each question, answer, comment and bad row of the batches in `raw`."""
    rows = raw.where(F.col("note").isNull())
    in_threads = _in("Comments") | _in("Posts") & F.col("type_id").isin(QUESTION, ANSWER)
    posts = (
        _with_repeats_marked(rows.where(in_threads | F.col("problem").isNotNull()))
        .join(_facts(rows), _POST, "left")
        .join(F.broadcast(_dumps(raw)), "batch_id", "inner")
        .withColumns(_often_used())
    )
    columns = _of_any_row() | _of_questions()
    return posts.select(
        *(columns.get(f.name, F.lit(None)).cast(f.dataType).alias(f.name) for f in spark_schema(POST_SCHEMA))
    )


def _in(*names: tables.DumpTable) -> Column:
    return F.col("dump_table").isin(*names)


def _dumps(raw: DataFrame) -> DataFrame:
    return (
        raw.where(F.col("note").isNotNull())
        .groupBy("batch_id")
        .agg(
            F.max(F.get_json_object("note", "$.newest")).alias("snapshot_date"),
            F.bool_or(_in("PostHistory")).alias("has_history"),
        )
    )


def _with_repeats_marked(rows: DataFrame) -> DataFrame:
    """Of rows with one id, the last edited stays, whatever their order in the file."""
    preferred = [F.col("problem").asc_nulls_first(), *map(F.desc, ("last_edit_date", "score", "body"))]
    own_id = F.when(_in("Comments"), F.col("id")).when(_in("Posts"), F.lit(-1))
    same_post = Window.partitionBy(*_POST).orderBy("own_id", *preferred)
    is_repeat = F.col("own_id") == F.lag("own_id").over(same_post)
    problem = F.coalesce("problem", F.when(is_repeat, "repeated-id: another row has the same Id"))
    return rows.withColumn("own_id", own_id).withColumn("problem", problem)


def _authors(rows: DataFrame) -> DataFrame:
    signed = rows.where(_in("Posts", "Comments")).select(*_POST, "user_id")
    users = rows.where(_in("Users") & F.col("problem").isNull()).select(
        "batch_id", F.col("id").alias("user_id"), F.struct("id", "user_name", "score").alias("author")
    )
    return signed.join(users, ["user_id", "batch_id"], "inner").select(*_POST, "author")


def _facts(rows: DataFrame) -> DataFrame:
    is_sound = F.col("problem").isNull()
    question_id = F.when(F.col("type_id") == QUESTION, F.col("id")).otherwise(F.col("related_id"))
    is_event = _in("PostHistory") & is_sound
    itself = F.struct("problem", "type_id", question_id.alias("question_id"))
    parts = rows.where(_in("Posts", "PostHistory", "PostLinks") & F.col("post_id").isNotNull()).select(
        *_POST,
        F.when(_in("Posts"), itself).alias("itself"),
        F.when(is_event, F.struct(*_EVENT)).alias("event"),
        F.when(_in("PostLinks") & is_sound, F.col("related_id")).alias("original"),
    )
    closure = history.last_event(tables.CLOSED)
    return (
        parts.unionByName(_authors(rows), allowMissingColumns=True)
        # Grouping before the shuffle as well would only build every list twice.
        .repartition(*_POST)
        .groupBy(*_POST)
        .agg(
            F.min("itself").alias("parent"),
            F.sort_array(F.collect_set("original")).alias("linked_originals"),
            F.collect_list("author").alias("authors"),
            history.licensed_revision_date().alias("written_date"),
            closure["detail"].alias("close_number"),
            closure["originals"].alias("named_originals"),
            history.in_force_since(tables.LOCKED, tables.UNLOCKED).alias("locked_date"),
            history.in_force_since(tables.PROTECTED, tables.UNPROTECTED).alias("protected_date"),
        )
    )


def _often_used() -> dict[str, Column]:
    """As columns of their own. Spark would write out the code for them at each use."""
    is_post, is_comment, type_id = _in("Posts"), _in("Comments"), F.col("type_id")
    is_linked = F.size("linked_originals") > 0
    return {
        "is_post": is_post,
        "is_comment": is_comment,
        "is_question": is_post & (type_id == QUESTION),
        "is_answer": is_post & (type_id == ANSWER),
        "author": F.expr("array_max(filter(authors, author -> author.id = user_id))"),
        "is_linked": is_linked,
        "reason": F.coalesce(history.close_reason(F.col("close_number")), F.when(is_linked, "duplicate")),
    }


def _of_any_row() -> dict[str, Column]:
    is_post, is_comment, is_question, is_answer = map(
        F.col, ("is_post", "is_comment", "is_question", "is_answer")
    )
    question_id = (
        F.when(is_comment, F.col("parent.question_id"))
        .when(is_question, F.col("id"))
        .when(is_answer, F.col("related_id"))
    )
    as_stored = ("site", "batch_id", "snapshot_date", "post_id", "creation_date", "user_id", "last_edit_date")
    return {name: F.col(name) for name in (*as_stored, "erasure")} | {
        "source": F.lit("dump"),
        "kind": F.when(is_comment, "comment").when(is_question, "question").when(is_answer, "answer"),
        "question_id": question_id,
        "problem": F.coalesce("problem", F.when(is_comment, _problem_of_parent())),
        "body": F.coalesce("body", F.lit("")),
        "score": F.when(is_post | is_comment, F.col("score")),
        "author_name": F.coalesce("author.user_name", F.nullif(F.col("user_name"), F.lit(""))),
        "reputation": F.col("author.score"),
        "stated_license": F.col("license"),
        "comment_id": F.when(is_comment, F.col("id")),
        "last_content_edit_date": F.when(is_post, F.col("written_date")),
        "is_community_wiki": F.when(is_post, F.col("community_owned_date").isNotNull()),
        "comments_total": F.col("comment_count"),
    }


def _problem_of_parent() -> Column:
    problem = F.col("parent.problem")
    return (
        F.when(
            problem.startswith("deleted-post"), "deleted-post: the comment's post was deleted from the site"
        )
        .when(problem.startswith("planted-post"), "planted-post: the comment's post never stood on the site")
        .when(
            ~F.col("parent.type_id").isin(QUESTION, ANSWER),
            "not-in-a-thread: the comment stands under a tag wiki, a nomination or the like",
        )
    )


def _of_questions() -> dict[str, Column]:
    is_closed = F.col("closed_date").isNotNull()
    numbers = F.expr("transform(regexp_extract_all(named_originals, '[0-9]{1,18}', 0), id -> bigint(id))")
    named = F.sort_array(F.array_distinct(numbers))
    # The list of originals can be edited after the closure, and only the links follow that.
    originals = F.when(F.col("is_linked"), F.col("linked_originals")).otherwise(named)
    reason = F.col("reason")
    columns = {name: F.col(name) for name in ("title", "view_count", "accepted_answer_id", "closed_date")} | {
        "tags": F.regexp_extract_all(F.coalesce("tags", F.lit("")), F.lit(r"[^<>|\s]+"), 0),
        "view_count_is_exact": F.when(F.col("view_count").isNotNull(), True),
        "answers_total": F.col("answer_count"),
        "is_closed": is_closed,
        "closed_reason": F.when(is_closed, reason),
        "duplicate_of": F.coalesce(F.when(is_closed & (reason == "duplicate"), originals), F.array()),
        "is_locked": F.when(F.col("has_history"), F.col("locked_date").isNotNull()),
        "locked_date": F.col("locked_date"),
        "is_protected": F.when(F.col("has_history"), F.col("protected_date").isNotNull()),
        "protected_date": F.col("protected_date"),
    }
    return {name: F.when(F.col("is_question"), column) for name, column in columns.items()}
