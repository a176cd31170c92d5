"""Deletes the pages that a newer whole thread replaces. The attempt log keeps their rows, without bodies.

A tombstone replaces nothing: the pages that it hides stay, in case the question comes back.
"""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from stackcorpus.crawl.frontier.attempt_log import THREAD, generation, is_fetched, is_question
from stackcorpus.lake import Lake
from stackcorpus.lake.editing import delete_matching
from stackcorpus.tables import RAW_PAGES, RETIRED

_DELETIONS_PER_COMMIT = 2_000_000  # Few enough to broadcast, so that no page is shuffled.


def superseded(rows: DataFrame) -> DataFrame:
    """The capture_id of every row that no release can need any more."""
    rows = rows.where(F.col("outcome").isin("ok", "gone")).select(
        *THREAD, "url", "kind", "outcome", "origin", "fetched_at", "capture_id", "generation", "verdict"
    )
    is_of_thread = F.col("question_id").isNotNull()
    # Imported lists of comments name no question, so they go by their URL, as listings do.
    key = F.coalesce(F.col("question_id").cast("string"), "url")
    thread, of_generation = Window.partitionBy("site", key), Window.partitionBy("site", key, generation())
    is_tombstone = is_question() & (F.col("outcome") == "gone")
    rows = rows.withColumns(
        {
            f"is_{verdict}": F.max(F.col("verdict").eqNullSafe(verdict)).over(of_generation)
            for verdict in ("whole", "unreadable")
        }
    )
    page = F.when(is_question() & is_fetched() & ~is_tombstone, F.struct("fetched_at", "capture_id"))
    # The newest whole generation stays until there is a newer one.
    rows = rows.withColumns(
        {"newest": F.max(page).over(thread), "anchor": F.max(F.when(F.col("is_whole"), page)).over(thread)}
    )
    is_kept = generation().eqNullSafe(F.col("newest.capture_id")) | generation().eqNullSafe(
        F.col("anchor.capture_id")
    )
    is_older = F.col("anchor").isNotNull() & F.coalesce(
        F.col("fetched_at") < F.col("anchor.fetched_at"), F.lit(True)
    )
    is_kept |= F.col("is_unreadable") & ~is_older  # A later parser may find it whole.
    is_abandoned = is_of_thread & F.col("newest").isNotNull() & ~is_kept
    is_outdated = F.when(is_fetched() & ~is_tombstone, is_abandoned).otherwise(is_older)
    rows = rows.withColumn("is_outdated", is_outdated)

    settles_url = (
        is_fetched() & ~F.col("is_outdated") & (~is_of_thread | (generation() == F.col("anchor.capture_id")))
    )
    settled_at = F.max(F.when(settles_url, F.col("fetched_at"))).over(Window.partitionBy("url"))
    is_replaced = (
        ~is_of_thread & settled_at.isNotNull() & F.coalesce(F.col("fetched_at") < settled_at, F.lit(True))
    )
    return rows.withColumn("goes", F.col("is_outdated") | is_replaced).where("goes").select("capture_id")


def prune(lake: Lake) -> None:
    while True:
        rows = lake.read(RAW_PAGES, lake.version(RAW_PAGES)).drop("body")
        doomed = superseded(rows).orderBy("capture_id").limit(_DELETIONS_PER_COMMIT)
        if not (number := doomed.count()):
            return
        unrecorded = doomed.join(lake.read(RETIRED), "capture_id", "left_anti")
        lake.append(RETIRED, rows.where(is_fetched()).join(unrecorded, "capture_id", "left_semi"))
        delete_matching(lake, RAW_PAGES, doomed.select("capture_id"))
        if number < _DELETIONS_PER_COMMIT:
            return
