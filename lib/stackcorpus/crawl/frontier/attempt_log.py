"""Queries on the narrow columns of the crawl's rows. What they collect is bounded by a limit or the sites."""

from collections.abc import Collection, Mapping
from functools import reduce
from typing import cast

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier.coverage import PENDING, Coverage
from stackcorpus.crawl.frontier.walks import Walk
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.dump_row import QUESTION
from stackcorpus.tables import RAW_DUMPS, RAW_PAGES, RETIRED

THREAD = ["site", "question_id"]
_ID_BLOCK = 10_000


def is_fetched() -> Column:
    return F.col("origin") == "fetch"


def is_question() -> Column:
    """A question's own page, or the site's word that it has none."""
    return (F.col("kind") == "question") & F.col("outcome").isin("ok", "missing", "gone")


def generation() -> Column:
    return F.coalesce("generation", "capture_id")


def attempts(lake: Lake) -> DataFrame:
    """Every attempt. While pruning is under way, a row may be here twice."""
    rows = lake.read(RAW_PAGES).where(is_fetched()).drop("body")
    return rows.unionByName(lake.read(RETIRED).where(is_fetched())) if lake.exists(RETIRED) else rows


def collected(frame: DataFrame) -> list[Row]:
    return cast(list[Row], frame.toArrow().to_pylist())


def _by_site(values: Mapping[str, float | None]) -> Column:
    pairs = [F.lit(part) for site, value in values.items() if value is not None for part in (site, value)]
    return F.try_element_at(F.create_map(*pairs), F.col("site")) if pairs else F.lit(None).cast("double")


def last_walks(lake: Lake) -> list[Walk]:
    """Where each walk stands. Finished walks of tags are left out, since there may be thousands."""
    rows = attempts(lake).where(F.col("walk").isNotNull()).select("site", "walk", "fetched_at")
    rows = rows.select("*", F.json_tuple("walk", "role", "tag", "end").alias("role", "tag", "end"))
    last = rows.groupBy("site", "role", "tag").agg(
        F.max_by(F.struct("walk", "end"), "fetched_at").alias("last")
    )
    is_wanted = F.col("tag").isNull() | F.col("last.end").isNull()
    return [Walk.from_json(row.walk) for row in last.where(is_wanted).select("last.walk").collect()]


def _imported_questions(lake: Lake) -> DataFrame:
    is_page = (F.col("kind") == "question") & (F.col("outcome") == "ok")
    held = lake.read(RAW_PAGES).where(is_page & ~is_fetched()).select(*THREAD)
    if lake.exists(RAW_DUMPS):
        is_dumped = (F.col("dump_table") == "Posts") & (F.col("type_id") == QUESTION)
        dumped = lake.read(RAW_DUMPS).where(is_dumped & F.col("problem").isNull())
        held = held.unionByName(dumped.select("site", F.col("id").alias("question_id")))
    return held.where(F.col("question_id").isNotNull())


def _thread_facts(lake: Lake) -> DataFrame:
    """The latest of each kind of event, for every question. Each struct is ordered by its first field."""
    at = (F.unix_micros("fetched_at") / 1e6).alias("at")
    site_time = F.unix_seconds(F.coalesce("site_time", "fetched_at")).alias("site_time")
    is_given_up = (F.col("outcome") == "failed") & F.col("retry_at").isNull()
    rows = attempts(lake)
    in_listings = {
        "listed_at": at,
        "activity": F.struct(F.unix_seconds("active_at").alias("site_time"), at),
    }
    on_pages = {
        "latest": F.when(is_question(), F.struct(at, site_time, "capture_id", "outcome")),
        "was_served": F.when(is_question(), F.col("outcome") == "ok"),
        "end": F.when(F.col("verdict").isNotNull(), F.struct(at, generation().alias("of"), "verdict")),
        "gave_up": F.when(is_given_up, F.struct(at, "batch_id")),
    }
    in_imports = {"is_imported": F.lit(True)}
    sources = (
        (rows.select("site", "fetched_at", F.inline("listed")), in_listings),
        (rows.where(F.col("question_id").isNotNull()), on_pages),
        (_imported_questions(lake), in_imports),
    )
    events = [
        frame.select(*THREAD, *(c.alias(name) for name, c in facts.items())) for frame, facts in sources
    ]
    latest = (F.max(name).alias(name) for _, facts in sources for name in facts)
    union = reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), events)
    return union.groupBy(*THREAD).agg(*latest)


def thread_states(
    lake: Lake, sites: Mapping[str, Coverage], refetch_before: float = 0, refreshed_at: float = 0
) -> DataFrame:
    """One row for each question that the crawl knows of, with its `state`."""
    is_listed, fetched_at = F.col("listed_at").isNotNull(), F.col("latest.at")
    is_absent = F.col("latest.outcome") != "ok"
    is_relisted = F.coalesce(is_absent & (F.col("listed_at") > fetched_at), F.lit(False))
    has_existed = is_listed | F.coalesce("is_imported", "was_served", F.lit(False))
    # An imported question that no listing shows is probably deleted. Asking settles it.
    is_due = F.col("is_imported") & F.col("site").isin([site for site in sites if sites[site].is_walked])
    has_changed = (F.col("activity.site_time") >= F.col("latest.site_time")) & (
        F.col("activity.at") > fetched_at
    )
    relisted_at = _by_site({site: coverage.relisted_at for site, coverage in sites.items()})
    has_vanished = F.greatest("listed_at", fetched_at) < relisted_at
    verdict = F.when(F.col("end.of") == F.col("latest.capture_id"), F.col("end.verdict"))
    is_old = (fetched_at < refetch_before) | ((verdict == "disagrees") & (fetched_at < refreshed_at))
    state = (
        F.when(F.col("latest").isNull(), F.when(is_listed | is_due, "new"))
        .when(is_relisted, "stale")
        .when(is_absent & has_existed & verdict.isNull(), "missing")
        .when(is_old | (~is_absent & (has_changed | has_vanished)), "stale")
        .when(~has_existed, "no-question")
        .otherwise(F.coalesce(verdict, F.lit("open")))
    )
    doubt = F.when(is_absent & ~is_relisted, "missed").when(
        ~is_relisted & (has_vanished | (F.col("latest").isNull() & ~is_listed)), "unlisted"
    )
    is_found = F.coalesce(~is_absent | is_relisted, is_listed)
    # The stated total includes a question that is gone, if the listing showed it after stating the total.
    counted_at = _by_site({site: coverage.counted_at for site, coverage in sites.items()})
    is_in_total = F.coalesce(F.col("listed_at") >= counted_at, F.lit(False))
    return (
        _thread_facts(lake)
        .where(F.col("site").isin(list(sites)))
        .select(
            *THREAD,
            state.alias("state"),
            doubt.alias("doubt"),
            is_listed.alias("is_listed"),
            is_found.alias("is_found"),
            is_in_total.alias("is_in_total"),
            fetched_at.alias("asked_at"),
            F.col("latest.capture_id").alias("generation"),
            "gave_up",
        )
    )


def count_threads(states: DataFrame, sites: Mapping[str, Coverage]) -> None:
    for coverage in sites.values():
        coverage.reset_counts()
    known = states.where(F.col("state").isNotNull())
    for site, *group in (
        known.groupBy("site", "state", "is_listed", "is_found", "is_in_total").count().collect()
    ):
        sites[site].count(*group)


def pending_threads(states: DataFrame, run_id: str, limit: int) -> DataFrame:
    """Threads that were begun come first, and the rest in an order that mixes the sites."""
    return _next_of(states.where(F.col("state").isin(*PENDING)), run_id, limit)


def missed_threads(
    states: DataFrame, sites: Collection[str], before: float, run_id: str, limit: int
) -> DataFrame:
    is_due = (F.col("state") == "missing") & (F.col("asked_at") < before) & F.col("site").isin(list(sites))
    return _next_of(states.where(is_due), run_id, limit)


def _next_of(states: DataFrame, run_id: str, limit: int) -> DataFrame:
    is_given_up = F.coalesce(F.col("gave_up.batch_id").startswith(run_id), F.lit(False))
    is_open = F.col("state") == "open"
    ordered = states.where(~is_given_up).orderBy(is_open.desc(), F.xxhash64(*THREAD)).limit(limit)
    return ordered.select(*THREAD, "doubt", F.when(is_open, F.col("generation")).alias("generation"))


def rows_of_generations(lake: Lake, generations: Collection[str]) -> list[Capture]:
    rows = attempts(lake).where(generation().isin(list(generations)) & (F.col("outcome") != "failed"))
    return cast(list[Capture], sorted(collected(rows), key=lambda row: row["kind"] != "question"))


def unwalked_tags(lake: Lake, sites: Collection[str], limit: int) -> list[Walk]:
    """The commonest first, as they reach the most questions."""
    listings = attempts(lake).where((F.col("kind") == "listing") & F.col("site").isin(list(sites)))
    seen = listings.select("site", F.explode("tags").alias("tag")).groupBy("site", "tag").count()
    walked = listings.select("site", F.get_json_object("walk", "$.tag").alias("tag")).distinct()
    tags = seen.join(walked, ["site", "tag"], "left_anti").orderBy(F.desc("count"), "tag").limit(limit)
    return [Walk(row.site, "tag", row.tag) for row in tags.collect()]


def untried_ids(lake: Lake, below: Mapping[str, int], run_id: str, limit: int) -> DataFrame:
    """The highest ids that belong to no known post. Questions and answers share one range."""
    tops = lake.spark.createDataFrame(list(below.items()), "site string, top long")
    blocks = tops.select("site", "top", F.explode(F.sequence(F.lit(1), "top", F.lit(_ID_BLOCK))).alias("low"))
    in_block = F.sequence("low", F.least("top", F.col("low") + (_ID_BLOCK - 1)))
    ids = blocks.repartition("low").select("site", F.explode(in_block).alias("question_id"))
    rows = attempts(lake)
    is_tried = (F.col("outcome") != "failed") | F.col("batch_id").startswith(run_id)
    answers = F.when(F.col("kind") != "comments", F.col("found_ids"))
    named = F.array(F.array(F.when(is_tried, F.col("question_id"))), answers, F.col("listed.question_id"))
    known = rows.select("site", F.explode(F.flatten(F.array_compact(named))).alias("question_id"))
    untried = ids.join(known, THREAD, "left_anti").orderBy(F.desc("question_id")).limit(limit)
    return untried.withColumn("doubt", F.lit("unlisted"))
