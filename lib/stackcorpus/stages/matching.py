"""Finds the posts that requests to forget are about."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.lake import Lake
from stackcorpus.lake.forgotten import USER_OF_POST, among
from stackcorpus.model.arrow_rows import Row
from stackcorpus.stages.assemble import with_questions
from stackcorpus.tables import POSTS
from stackcorpus.threads.forgetting import Requests
from stackcorpus.threads.links import PATH
from stackcorpus.threads.names import digest_of, spellings_of


def requests_of(rows: list[Row]) -> Requests:
    requests = Requests()
    for row in rows:
        requests.add(row["site"], row["kind"], row["id"])
    return requests


def threads_touching(posts: DataFrame, requests: Requests, *, with_links: bool = False) -> DataFrame:
    """All posts of each `thread` that a request may be about. Python's rules then decide which it covers."""
    signs = [
        *(among(column, requests, "posts") for column in ("question_id", "post_id")),
        among("comment_id", requests, "comments"),
        among(USER_OF_POST, requests, "names"),
    ]
    is_touched = F.expr(" OR ".join(signs))
    with_users = [site for site, forgotten in requests.sites.items() if forgotten.names]
    is_touched |= F.col("site").isin(with_users) & F.col("is_community_wiki") & F.col("user_id").isNull()
    if with_links and (
        ids := {str(n) for of_site in requests.sites.values() for n in (*of_site.posts, *of_site.names)}
    ):
        linked = F.regexp_extract_all("body_markdown", F.lit(PATH), 2)
        is_touched |= F.exists(linked, lambda number: number.isin(sorted(ids)))
    placed = with_questions(posts).withColumn("thread", F.coalesce("question_id", -F.col("post_id")))
    touched = placed.where(is_touched).select("site", "thread").distinct()
    return placed.join(F.broadcast(touched), ["site", "thread"], "semi")


def with_name_digests(lake: Lake, rows: list[Row]) -> list[Row]:
    """They outlast the name, which an erasure or the deletion of the account takes out of the lake."""
    signed = lake.read(POSTS).where(among("user_id", requests_of(rows), "names"))
    names: dict[tuple[str, int], set[str]] = {}
    for site, user_id, name in signed.select("site", "user_id", "author_name").dropna().distinct().collect():
        names.setdefault((site, user_id), set()).update(map(digest_of, spellings_of(name)))
    return [
        row
        | {"name_digests": sorted({*(row["name_digests"] or ()), *names.get((row["site"], row["id"]), ())})}
        if row["kind"].startswith("user")
        else row
        for row in rows
    ]
