"""What a release says of the lake that it came from."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.archives.dumps.summary import dump_summary
from stackcorpus.crawl.summary import crawl_summary
from stackcorpus.errors import UsageError
from stackcorpus.lake import Lake
from stackcorpus.quality.license_audit import audit_licenses
from stackcorpus.release.filters import Filters, site_reason
from stackcorpus.tables import FORGOTTEN, POSTS, RAW_DUMPS, RAW_PAGES, THREADS

# The requests whose ids each column can hold. Questions and answers share one series of ids.
_FORGOTTEN_BY = {
    "question_id": ("question", "answer"),
    "post_id": ("question", "answer"),
    "comment_id": ("comment",),
    "user_id": ("user", "user-posts"),
}


def pinned_threads(lake: Lake) -> tuple[int, DataFrame]:
    """One Delta version, so that what is written is what was validated, whoever else writes to the lake."""
    version = lake.version(THREADS)
    if version is None:
        raise UsageError(f"The lake {lake.location} has no threads yet. Run `build`, or `assemble`.")
    return version, lake.read(THREADS, version)


def input_versions(lake: Lake) -> dict[str, int]:
    versions = {table.name: lake.version(table) for table in (RAW_PAGES, RAW_DUMPS, POSTS, FORGOTTEN)}
    return {name: version for name, version in versions.items() if version is not None}


def audits(lake: Lake, sites: Sequence[str]) -> dict[str, Any]:
    posts = lake.read(POSTS)
    if sites:
        posts = posts.where(F.col("site").isin(*sites))
    if lake.exists(FORGOTTEN):
        # The audit lists links, and none may lead to what was forgotten.
        posts = without_forgotten(posts, lake.read(FORGOTTEN))
    return {"license_audit": audit_licenses(posts)}


def without_forgotten(posts: DataFrame, requests: DataFrame) -> DataFrame:
    for column, kinds in _FORGOTTEN_BY.items():
        gone = requests.where(F.col("kind").isin(*kinds)).select("site", F.col("id").alias(column))
        posts = posts.join(F.broadcast(gone), ["site", column], "anti")
    return posts


def origins(lake: Lake, filters: Filters) -> dict[str, Any]:
    """The dumps that were read; for a crawl, the site's consent and how many of its questions were found."""

    def is_wanted(site: str) -> bool:
        return not site_reason(site, filters)

    crawl = crawl_summary(lake)
    return {
        "dumps": [dump for dump in dump_summary(lake) if is_wanted(dump["site"])],
        "crawled": {site: found for site, found in crawl.get("sites", {}).items() if is_wanted(site)},
        "consents": [
            consent | {"sites": covered}
            for consent in crawl.get("consents", [])
            if (covered := list(filter(is_wanted, consent["sites"])))
        ],
    }
