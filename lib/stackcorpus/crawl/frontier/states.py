"""The state of every question, worked out from the attempt log and from what was imported."""

import time
from collections.abc import Collection, Mapping
from functools import reduce

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from stackcorpus.crawl.frontier.attempt_log import THREAD, attempts, generation, is_fetched, is_question
from stackcorpus.crawl.frontier.coverage import LISTING_LAG_SECONDS, PENDING, Coverage
from stackcorpus.lake import Lake
from stackcorpus.model.dump_row import ANSWER, QUESTION
from stackcorpus.tables import RAW_DUMPS, RAW_PAGES

Sites = Mapping[str, Coverage]


def thread_states(lake: Lake, sites: Sites, refetch_before: float = 0, refreshed_at: float = 0) -> DataFrame:
    """One row for each question that the crawl knows of, with its `state`."""
    is_listed, is_imported = F.col("listed_at").isNotNull(), F.col("imported_at").isNotNull()
    asked_at, is_unasked = F.col("latest.at"), F.col("latest").isNull()
    is_absent = F.col("latest.outcome") != "ok"
    has_existed = is_listed | is_imported | F.coalesce("was_served", F.lit(False))
    shown_at = F.greatest("listed_at", F.when(F.col("imported_at") < time.time(), F.col("imported_at")))
    is_relisted = F.coalesce(is_absent & (shown_at > asked_at), F.lit(False))
    verdict = F.when(F.col("end.of") == F.col("latest.capture_id"), F.col("end.verdict"))

    # A question that a whole listing did not show is probably deleted. Asking settles it.
    is_listed_in_full = _is_among([site for site in sites if sites[site].is_listed_in_full])
    relisted_at = _by_site({site: coverage.relisted_at for site, coverage in sites.items()})
    has_vanished = F.when(is_unasked, is_imported & ~is_listed & is_listed_in_full).otherwise(
        ~is_absent & (F.greatest("listed_at", asked_at) < relisted_at)
    )
    has_changed = ~is_absent & (F.col("activity.site_time") >= F.col("latest.site_time"))
    has_changed &= F.col("activity.at") > asked_at
    is_old = (asked_at < refetch_before) | (
        verdict.isin("disagrees", "unreadable") & (asked_at < refreshed_at)
    )

    # Through the API, an imported thread stands until it changes, and one that disagrees gets a second try.
    is_by_api = _is_among([site for site in sites if sites[site].is_by_api])
    is_import_stale = F.col("activity").isNotNull() | (F.col("imported_at") < refetch_before)
    is_second_try = is_by_api & (verdict == "disagrees") & (F.col("latest.edition") == 1)

    state = (
        F.when(is_unasked & (is_listed | has_vanished), "new")
        .when(
            is_unasked,
            F.when(is_by_api & is_imported, F.when(is_import_stale, "stale").otherwise("imported")),
        )
        .when(is_relisted, "stale")
        .when(is_absent & has_existed & verdict.isNull(), "missing")
        .when(~has_existed, "no-question")
        .when(is_old | has_changed | has_vanished | is_second_try, "stale")
        .otherwise(F.coalesce(verdict, F.lit("open")))
    )
    is_found = F.when(is_unasked, is_listed | (is_by_api & ~has_vanished)).otherwise(~is_absent | is_relisted)
    # The stated total includes a question that is gone, if a listing showed it after stating the total.
    counted_at = _by_site({site: coverage.counted_at for site, coverage in sites.items()})
    return (
        _thread_facts(lake, sites)
        .where(_is_among(sites))
        .select(
            *THREAD,
            state.alias("state"),
            F.when(is_absent & ~is_relisted, "missed").when(has_vanished, "unlisted").alias("doubt"),
            F.when(is_second_try, 2).otherwise(1).alias("edition"),
            is_listed.alias("is_listed"),
            is_found.alias("is_found"),
            F.coalesce(F.col("listed_at") >= counted_at, F.lit(False)).alias("is_in_total"),
            asked_at.alias("asked_at"),
            F.col("latest.capture_id").alias("generation"),
            F.col("gave_up.batch_id").alias("gave_up_in"),
        )
        .where(F.col("state").isNotNull())
    )


def count_threads(states: DataFrame, sites: Sites) -> None:
    for coverage in sites.values():
        coverage.reset_counts()
    groups = states.groupBy("site", "state", "is_listed", "is_found", "is_in_total")
    for site, *group in groups.agg(F.count("*"), F.min("asked_at")).collect():
        sites[site].count(*group)


def pending(states: DataFrame) -> DataFrame:
    return states.where(F.col("state").isin(*PENDING))


def missed(states: DataFrame, sites: Collection[str], before: float) -> DataFrame:
    return states.where((F.col("state") == "missing") & (F.col("asked_at") < before) & _is_among(sites))


def latest_served(states: DataFrame, sites: Collection[str], number: int) -> dict[str, list[int]]:
    """For each site, the questions that are the most likely to be there still."""
    served = states.where(F.col("state").isin("whole", "imported") & _is_among(sites))
    rank = F.row_number().over(Window.partitionBy("site").orderBy(F.desc("asked_at"), "question_id"))
    latest = served.withColumn("rank", rank).where(F.col("rank") <= number)
    return dict(latest.groupBy("site").agg(F.collect_list("question_id")).collect())


def next_to_fetch(states: DataFrame, run_id: str, limit: int) -> DataFrame:
    """Threads that were begun come first, and the rest in an order that mixes the sites."""
    is_given_up = F.coalesce(F.col("gave_up_in").startswith(run_id), F.lit(False))
    is_open = F.col("state") == "open"
    ordered = states.where(~is_given_up).orderBy(is_open.desc(), F.xxhash64(*THREAD)).limit(limit)
    return ordered.select(
        *THREAD, "doubt", "edition", F.when(is_open, F.col("generation")).alias("generation")
    )


def _thread_facts(lake: Lake, sites: Sites) -> DataFrame:
    """The latest of each kind of event, for every question. Each struct is ordered by its first field."""
    at = F.coalesce(_seconds("fetched_at"), F.lit(0.0)).alias("at")
    site_time = F.unix_seconds(F.coalesce("site_time", "fetched_at")).alias("site_time")
    is_given_up = (F.col("outcome") == "failed") & F.col("retry_at").isNull()
    rows = attempts(lake)
    listed = rows.select("site", "fetched_at", F.inline("listed"))
    imported_tombstones = lake.read(RAW_PAGES).where(
        is_question() & (F.col("outcome") == "gone") & ~is_fetched()
    )
    of_questions = rows.unionByName(imported_tombstones.drop("body")).where(F.col("question_id").isNotNull())
    events = [
        listed.select(
            *THREAD,
            at.alias("listed_at"),
            F.when(
                F.col("active_at").isNotNull(), F.struct(F.unix_seconds("active_at").alias("site_time"), at)
            ).alias("activity"),
        ),
        of_questions.select(
            *THREAD,
            F.when(is_question(), F.struct(at, site_time, "capture_id", "outcome", "edition")).alias(
                "latest"
            ),
            F.when(is_question(), (F.col("outcome") == "ok") | ~is_fetched()).alias("was_served"),
            F.when(F.col("verdict").isNotNull(), F.struct(at, generation().alias("of"), "verdict")).alias(
                "end"
            ),
            F.when(is_given_up, F.struct(at, "batch_id")).alias("gave_up"),
        ),
        _imported_questions(lake, sites),
    ]
    if any("changed" in coverage.walks for coverage in sites.values()):
        # The API caches its replies, so a thread may lack a comment from just before it was fetched.
        seen_by = (F.unix_seconds("commented_at") + LISTING_LAG_SECONDS).alias("site_time")
        events.append(_new_comments(lake).select(*THREAD, F.struct(seen_by, at).alias("activity")))
    union = reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), events)
    return union.groupBy(*THREAD).agg(*(F.max(name).alias(name) for name in union.columns[len(THREAD) :]))


def _dumped_posts(lake: Lake, post_type: int) -> DataFrame:
    is_wanted = (F.col("dump_table") == "Posts") & (F.col("type_id") == post_type)
    return lake.read(RAW_DUMPS).where(is_wanted & F.col("problem").isNull())


def _imported_questions(lake: Lake, sites: Sites) -> DataFrame:
    pages = lake.read(RAW_PAGES).where(is_question() & (F.col("outcome") == "ok") & ~is_fetched())
    questions = pages.select(*THREAD, _seconds("fetched_at").alias("imported_at"))
    if lake.exists(RAW_DUMPS):
        dumped_at = _by_site({site: coverage.dumped_at for site, coverage in sites.items()})
        questions = questions.union(_dumped_posts(lake, QUESTION).select("site", "id", dumped_at))
    return questions.where(F.col("question_id").isNotNull()).fillna({"imported_at": 0})


def _new_comments(lake: Lake) -> DataFrame:
    """A comment names only its post, so it counts for that id and, under an answer, for the question."""
    rows = attempts(lake)
    comments = rows.select("site", "fetched_at", F.inline("commented"))
    answers = rows.where(F.col("kind") != "comments").select(*THREAD, F.explode("found_ids").alias("post_id"))
    answers = answers.union(_dumped_posts(lake, ANSWER).select("site", "related_id", "id"))
    under_questions = comments.withColumn("question_id", F.col("post_id"))
    return under_questions.unionByName(comments.join(answers, ["site", "post_id"]))


def _seconds(column: str) -> Column:
    return F.unix_micros(column) / 1e6


def _is_among(sites: Collection[str]) -> Column:
    return F.col("site").isin(list(sites))


def _by_site(values: Mapping[str, float | None]) -> Column:
    pairs = [F.lit(part) for site, value in values.items() if value is not None for part in (site, value)]
    return F.try_element_at(F.create_map(*pairs), F.col("site")) if pairs else F.lit(None).cast("double")
