"""The `forgotten` table's requests, and where the lake still holds what they cover."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Literal

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.captures import page_bytes
from stackcorpus.lake import Appendable, Lake, sql_text
from stackcorpus.model.arrow_rows import Row
from stackcorpus.progress import counted
from stackcorpus.spark.boundary import map_rows
from stackcorpus.tables import FORGOTTEN, RAW_DUMPS, RAW_PAGES
from stackcorpus.threads.erasing import mentions_forgotten
from stackcorpus.threads.forgetting import Requests

USER_OF_POST = "coalesce(user_id, try_cast(regexp_extract(author_name, '^user([0-9]{1,18})$') AS long))"
_ORDER = itemgetter("site", "kind", "id")
_CAPTURE_IDS = pa.schema([RAW_PAGES.schema.field("capture_id")])


def stored_requests(lake: Lake) -> list[Row]:
    return sorted(lake.all_rows(FORGOTTEN), key=_ORDER)


def store_requests(lake: Lake, rows: list[Row]) -> None:
    rows = sorted(rows, key=_ORDER)
    if rows != stored_requests(lake):
        lake.overwrite(FORGOTTEN, FORGOTTEN.of(rows))


def among(
    column: str, requests: Requests, ids: Literal["posts", "comments", "names", "authors", "threads"]
) -> str:
    """SQL: the column has one of these forgotten ids of the row's site."""
    cases = (
        f"site = {sql_text(site)} AND {column} IN ({', '.join(map(str, sorted(numbers)))})"
        for site, forgotten in requests.sites.items()
        if (numbers := getattr(forgotten, ids))
    )
    return f"({' OR '.join(cases) or 'false'})"


def covered_dump_rows(requests: Requests) -> tuple[str, str]:
    """SQL for the rows of `raw_dumps` that have a forgotten post's text, and those with a forgotten name."""
    is_covered = (
        among("post_id", requests, "posts"),
        f"dump_table = 'Posts' AND {among('related_id', requests, 'posts')}",
        among("user_id", requests, "authors"),
        f"dump_table = 'Comments' AND {among('id', requests, 'comments')}",
    )
    is_named = among("IF(dump_table = 'Users', id, user_id)", requests, "names")
    return f"body != '' AND ({' OR '.join(is_covered)})", f"user_name IS NOT NULL AND {is_named}"


def pages_with_forgotten(raw_pages: DataFrame, requests: Requests) -> DataFrame:
    """The `capture_id` of each page that has a forgotten post or user anywhere in it."""

    def search(pages: Iterator[Row]) -> Iterator[Row]:
        return (
            page for page in pages if mentions_forgotten(page_bytes(page["body"]), page["site"], requests)
        )

    as_served = raw_pages.where(F.col("body").isNotNull() & F.col("is_reduced").isNull())
    return map_rows(as_served.select("capture_id", "site", "body"), search, _CAPTURE_IDS, batch_rows=50)


def brought_back(opened: Appendable, new_batches: str | None) -> list[str]:
    """The summary's line, if a fetch or an import has stored again what was erased.

    Only the pages whose `batch_id` starts with `new_batches` are searched.
    """
    if not opened.rows_having(FORGOTTEN, "erased_at", ()):
        return []
    lake = opened.with_spark()
    requests = Requests.of_rows(row for row in stored_requests(lake) if row["erased_at"])
    counts = {
        "dump row": lake.read(RAW_DUMPS).where(" OR ".join(covered_dump_rows(requests))).count(),
        "page": pages_with_forgotten(
            lake.read(RAW_PAGES).where(F.col("batch_id").startswith(F.lit(new_batches))), requests
        ).count(),
    }
    found = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    remedy = f"`stackcorpus clean --lake {lake.location} --erase-forgotten` erases it again"
    return [f"Erased data is back in the lake, in {found}. No release has it, and {remedy}."] if found else []
