"""Finds the posts that requests to forget are about."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.lake import Lake
from stackcorpus.lake.forgotten import USER_OF_POST, among, store_requests, stored_requests
from stackcorpus.model.arrow_rows import Row
from stackcorpus.stages.assemble import with_questions
from stackcorpus.tables import POSTS
from stackcorpus.threads.forgetting import Requests
from stackcorpus.threads.links import PATH
from stackcorpus.threads.names import digest_of, spellings_of


def threads_touching(posts: DataFrame, requests: Requests, *, with_links: bool = False) -> DataFrame:
    """All posts of each `thread` that a request may be about. Python's rules then decide which it covers."""
    signs = [
        *(among(column, requests, "posts") for column in ("question_id", "post_id")),
        among("question_id", requests, "threads"),
        among("comment_id", requests, "comments"),
        among(USER_OF_POST, requests, "names"),
    ]
    is_touched = F.expr(" OR ".join(signs))
    with_users = [site for site, forgotten in requests.sites.items() if forgotten.names]
    is_touched |= F.col("site").isin(with_users) & F.col("is_community_wiki") & F.col("user_id").isNull()
    if with_links and (
        ids := {str(n) for of_site in requests.sites.values() for n in (*of_site.posts, *of_site.names)}
    ):
        linked = F.regexp_extract_all(F.concat_ws(" ", "body", "body_markdown"), F.lit(PATH), 2)
        is_touched |= F.exists(linked, lambda number: number.isin(sorted(ids)))
    placed = with_questions(posts).withColumn("thread", F.coalesce("question_id", -F.col("post_id")))
    touched = placed.where(is_touched).select("site", "thread").distinct()
    return placed.join(F.broadcast(touched), ["site", "thread"], "semi")


def with_what_users_wrote(lake: Lake, rows: list[Row]) -> list[Row]:
    """Adds to each request for a user what `posts` shows of them now. Nothing is ever taken away."""
    requests = Requests.of_rows(rows)
    if not any(forgotten.names for forgotten in requests.sites.values()):
        return rows
    signed = lake.read(POSTS).where(among(USER_OF_POST, requests, "names"))
    found = signed.groupBy("site", F.expr(USER_OF_POST).alias("user")).agg(
        F.collect_set(F.when(F.col("user_id").isNotNull(), F.col("author_name"))).alias("names"),
        F.collect_set("question_id").alias("thread_ids"),
        F.collect_set(F.when(F.col("kind") != "comment", F.col("post_id"))).alias("post_ids"),
        F.collect_set("comment_id").alias("comment_ids"),
    )
    users = {(user.site, user.user): user.asDict() for user in found.collect()}
    return [
        _with_user(row, user)
        if row["kind"].startswith("user") and (user := users.get((row["site"], row["id"])))
        else row
        for row in rows
    ]


def _with_user(request: Row, user: Row) -> Row:
    user = user | {"name_digests": {digest_of(each) for name in user["names"] for each in spellings_of(name)}}
    own_posts = ("post_ids", "comment_ids") if request["kind"] == "user-posts" else ()
    return request | {
        name: sorted({*(request[name] or ()), *user[name]})
        for name in ("name_digests", "thread_ids", *own_posts)
    }


def renew_requests(lake: Lake) -> None:
    if rows := stored_requests(lake):
        store_requests(lake, with_what_users_wrote(lake, rows))
