"""Of two captures of one URL the newer stays, in whichever order they were imported."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TypedDict, cast

from pyspark.sql import Window
from pyspark.sql import functions as F

from stackcorpus.captures import page_bytes
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.pages import PageError, parse_page
from stackcorpus.spark.boundary import map_rows
from stackcorpus.tables import RAW_PAGES

_RIVALS_AT_ONCE = 2_000_000  # Few enough to broadcast, so that no page is shuffled.
_UNDATED = -(2**62)


class CaptureId(TypedDict):
    capture_id: str


class Rival(CaptureId):
    url: str
    origin: str
    time: int
    posts: int  # At equal times, the capture that shows more wins.
    is_readable: bool


def superseded_among(rivals: Iterable[Rival]) -> list[str]:
    """Only a capture that can be read replaces another. What was fetched is the crawl's to delete."""
    by_url: dict[str, list[Rival]] = defaultdict(list)
    for rival in rivals:
        by_url[rival["url"]].append(rival)
    losers: list[str] = []
    for captures in by_url.values():
        captures.sort(
            key=lambda rival: (rival["time"], rival["is_readable"], rival["posts"], rival["capture_id"])
        )
        winner = max((rank for rank, rival in enumerate(captures) if rival["is_readable"]), default=0)
        older = (rival["capture_id"] for rival in captures[:winner] if rival["origin"] == "import")
        # Rows are deleted by their id, so a second copy of the winner must stay.
        losers += [loser for loser in older if loser != captures[winner]["capture_id"]]
    return losers


def delete_superseded(lake: Lake) -> int:
    """Looks at the whole table, so that it also finishes the work of an import that was interrupted."""
    captures = lake.read(RAW_PAGES, lake.version(RAW_PAGES)).where(F.col("outcome").isin("ok", "gone"))
    by_url = Window.partitionBy("url")
    is_contested = (F.count("*").over(by_url) > 1) & F.bool_or(F.col("origin") == "import").over(by_url)
    contested = captures.select("url", "capture_id", is_contested.alias("contested")).where("contested")
    time = F.coalesce(F.unix_micros("fetched_at"), F.lit(_UNDATED)).alias("time")
    rounds = -(-contested.count() // _RIVALS_AT_ONCE)
    deleted = 0
    for number in range(rounds):
        ids = contested.where(F.pmod(F.xxhash64("url"), F.lit(rounds)) == number).select("capture_id")
        pages = captures.select("url", "capture_id", "origin", time, "body")
        rivals = map_rows(pages.join(F.broadcast(ids), "capture_id", "semi"), _rivals, arrow_schema(Rival))
        ordered = rivals.repartition("url").sortWithinPartitions("url")
        deleted += lake.delete_matching(RAW_PAGES, map_rows(ordered, _losers, arrow_schema(CaptureId)))
    return deleted


def _rivals(captures: Iterator[Row]) -> Iterator[Row]:
    for capture in captures:
        body = capture.pop("body")
        try:
            posts = parse_page(page_bytes(body), capture["url"]).posts if body else []
        except PageError:
            yield capture | {"posts": 0, "is_readable": False}
        else:
            yield capture | {"posts": len(posts), "is_readable": True}


def _losers(ordered: Iterator[Row]) -> Iterator[CaptureId]:
    for _, rivals in groupby(ordered, itemgetter("url")):
        yield from (CaptureId(capture_id=loser) for loser in superseded_among(cast(Iterable[Rival], rivals)))
