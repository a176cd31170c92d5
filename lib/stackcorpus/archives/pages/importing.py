"""Saved pages, WARC files and API replies -> raw_pages.

A lake's first pages are stored as they are read. Later files are read twice: first for their ids, which are
all that is shuffled, and then, only where an id is new or quarantined, for their bodies. So a second import
writes just what has changed.
"""

import math
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.archives.pages.files import Found, capture_of, read_page_file
from stackcorpus.archives.pages.forms import form_of
from stackcorpus.archives.pages.mhtml import read_mhtml
from stackcorpus.archives.pages.missing import confirm_missing
from stackcorpus.archives.pages.replies import read_replies
from stackcorpus.archives.pages.warc import read_warc
from stackcorpus.captures import Capture
from stackcorpus.lake import Lake
from stackcorpus.lake.editing import delete_matching
from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.spark.boundary import Mapped, RowTransform, frame_of, map_rows
from stackcorpus.tables import RAW_PAGES

_PAGES_IN_A_TASK = 750
_BYTES_IN_A_TASK = 64 * 2**20
_PAGES_AT_ONCE = 100


class Spot(TypedDict, total=False):
    """Where a page was found."""

    location: str
    record: int  # Its number in the file.
    capture_id: str
    site: str | None  # As --site gives it.


def import_pages(lake: Lake, sizes: Mapping[str, int], site: str | None = None) -> str:
    """Append every capture that the lake does not have, and return their batch id.
    `sizes` has the bytes of each file."""
    batch_id = f"import-{uuid.uuid4().hex}"
    names = [Spot(location=name, site=site) for name in sizes]
    tasks = math.ceil(
        sum(min(1, max(size / _BYTES_IN_A_TASK, 1 / _PAGES_IN_A_TASK)) for size in sizes.values())
    )
    files = frame_of(lake.spark, names, arrow_schema(Spot))
    if lake.exists(RAW_PAGES):
        # An interrupted first import leaves these. Only what these files can bring back may go.
        if not (repeated := _repeated(lake)).isEmpty():
            _delete(lake, repeated.join(_spots_in(files, tasks), "capture_id", "semi"))
        _add_new(lake, files, tasks, batch_id)
    else:
        _store(lake, files.repartition(tasks), _all_captures, batch_id)
        if _delete(lake, _repeated(lake)):
            _add_new(lake, files, tasks, batch_id)
    confirm_missing(lake, batch_id)
    return batch_id


def _repeated(lake: Lake) -> DataFrame:
    """Two copies of a file give rows that no condition tells apart, so both must go, and one comes back."""
    imported = lake.read(RAW_PAGES).where(F.col("origin") == "import")
    return imported.groupBy("capture_id", "batch_id").count().where("count > 1")


def _add_new(lake: Lake, files: DataFrame, tasks: int, batch_id: str) -> None:
    has_quarantine = not _quarantined(lake).isEmpty()
    if has_quarantine:
        _unquarantine_changed_files(lake, files, tasks)

    read = lake.read(RAW_PAGES).where(F.col("outcome") != "unreadable")
    spots = _spots_in(files, tasks).join(read.select("capture_id"), "capture_id", "left_anti")
    distinct = spots.groupBy("capture_id").agg(F.min(F.struct("location", "record", "site")).alias("first"))
    known = _quarantined(lake).groupBy("capture_id").agg(F.max("problem").alias("known_problem"))
    wanted = distinct.join(known, "capture_id", "left").select("first.*", "known_problem")
    _store(lake, wanted.repartition(tasks, "location").sortWithinPartitions("location"), _captures, batch_id)
    if has_quarantine:
        _unquarantine_read_again(lake, batch_id)


def _store(lake: Lake, places: DataFrame, read: RowTransform, batch_id: str) -> None:
    captures = Mapped.by_rows(places, read, RAW_PAGES.schema, _PAGES_AT_ONCE)
    lake.append(RAW_PAGES, [captures.shaped_as(RAW_PAGES.schema, batch_id=batch_id)])


def _quarantined(lake: Lake) -> DataFrame:
    return lake.read(RAW_PAGES).where(F.col("outcome") == "unreadable")


def _unquarantine_changed_files(lake: Lake, files: DataFrame, tasks: int) -> None:
    """Drops the quarantine rows of what these files no longer hold. It goes first, since the same junk
    may lie in another file, which then needs a row of its own."""
    # The `url` of such a row is the file, or "PLACE in FILE".
    places = F.array("url", F.regexp_extract("url", r"(?s)^\S+ in (.*)", 1))
    rows = _quarantined(lake).select("capture_id", "batch_id", F.explode(places).alias("location"))
    present = _spots_in(files.join(rows, "location", "semi"), tasks)
    stale = rows.join(files, "location", "semi").join(present, ["location", "capture_id"], "anti")
    _delete(lake, stale)


def _unquarantine_read_again(lake: Lake, batch_id: str) -> None:
    """Drops the quarantine rows of files that an upgraded parser can read, or refuses for another reason."""
    is_new = F.col("batch_id") == batch_id
    successors = lake.read(RAW_PAGES).where(is_new | (F.col("outcome") != "unreadable")).select("capture_id")
    _delete(lake, _quarantined(lake).where(~is_new).join(successors, "capture_id", "semi"))


def _delete(lake: Lake, rows: DataFrame) -> int:
    return 0 if rows.isEmpty() else delete_matching(lake, RAW_PAGES, rows.select("capture_id", "batch_id"))


def _spots_in(files: DataFrame, tasks: int) -> DataFrame:
    return map_rows(files.repartition(tasks), _spots, arrow_schema(Spot))


def _read(
    location: str, site: str | None, only: Collection[int] | None = None
) -> Iterable[tuple[int, Found]]:
    """What a file holds, each with its number in the file."""
    match form_of(location):
        case "WARC file":
            return read_warc(location, only)
        case "API file":
            numbered = enumerate(read_replies(location, site))
            return ((number, found) for number, found in numbered if only is None or number in only)
        case "single-file save":
            return [(0, read_mhtml(location))]
        case _:
            return [(0, read_page_file(location))]


def _spots(files: Iterator[Row]) -> Iterator[Spot]:
    for file in files:
        location = file["location"]
        for record, found in _read(location, file["site"]):
            yield Spot(location=location, record=record, capture_id=found.capture_id, site=file["site"])


def _all_captures(files: Iterator[Row]) -> Iterator[Capture]:
    for file in files:
        yield from (capture_of(found) for _, found in _read(file["location"], file["site"]))


def _captures(spots: Iterator[Row]) -> Iterator[Capture]:
    for (location, site), group in groupby(spots, itemgetter("location", "site")):
        known = {spot["record"]: spot["known_problem"] for spot in group}
        for record, found in _read(location, site, known):
            capture = capture_of(found)
            if capture["outcome"] != "unreadable" or capture["problem"] != known[record]:
                yield capture


def batch_contents(lake: Lake, batch_id: str) -> list[Any]:
    """Counts by outcome, kind and reason, each with an example."""
    rows = lake.read(RAW_PAGES).where(F.col("batch_id") == batch_id)
    groups = rows.groupBy("outcome", "kind", F.substring_index("problem", ":", 1).alias("reason"))
    example = F.min(F.concat_ws(":", "url", F.regexp_replace("problem", "^[^:]*:", "")))
    return sorted(groups.agg(F.count("*").alias("pages"), example.alias("example")).collect(), key=str)
