"""Draws a sample from the lake, with the source of each post and the figures of the whole corpus."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row
from stackcorpus.quality.choosing import FILTERED, chosen
from stackcorpus.quality.overview import Overview, overview_of_survey
from stackcorpus.quality.survey import KINDS, Survey, ships, take_survey
from stackcorpus.release.filters import Filters
from stackcorpus.release.summary import PARTIAL_REASONS, by_reason
from stackcorpus.review.caps import mark_capped, with_caps
from stackcorpus.review.cases import cases_of_posts, cases_of_thread
from stackcorpus.review.distributions import SIZES, distributions
from stackcorpus.review.picking import Pick, find_candidates, pick
from stackcorpus.review.settings import SampleSettings
from stackcorpus.stages.assemble import with_questions
from stackcorpus.stages.provenance import pinned_threads
from stackcorpus.tables import POSTS

PostKey = tuple[str, bool, int]  # The site, whether it is a comment, and its own id.


class LakeOverview(Overview):
    """What a build with the sample's options would ship."""

    filters: dict[str, Any]
    threads_by_year: dict[str, int]
    threads_by_answers: dict[str, int]


@dataclass
class Sample:
    picks: list[Pick]
    threads: list[Row]  # Rows of `threads`, in the order of `picks`.
    sources: dict[PostKey, list[Row]]  # Every copy that `posts` has, the newest first.
    cases_of_posts: dict[str, list[str]]  # By link.
    lake: LakeOverview

    def copies_of(self, thread: Row, post: Row) -> list[Row]:
        own_id = post.get("comment_id") or post.get("answer_id") or thread["question_id"]
        return self.sources.get((thread["site"], "comment_id" in post, own_id), [])

    def source_of(self, thread: Row, post: Row) -> Row | None:
        """The row of `posts` that this post's Markdown was made from.

        Only a copy that gave exactly the shipped Markdown counts. So there is none once `forget` has
        taken a name out of the post, and the name cannot come back through its source.
        """
        copies = [
            copy
            for copy in self.copies_of(thread, post)
            if (copy["source"], copy["body_markdown"]) == (thread["source"], post["body_markdown"])
            and copy.get("erasure") != "mentions"  # Its Markdown has taken the place of its source.
        ]
        copies.sort(key=lambda copy: copy["snapshot_date"] != thread["snapshot_date"])
        return copies[0] if copies else None


def draw_sample(lake: Lake, settings: SampleSettings) -> Sample:
    """From `threads` as it stands: bring it up to date first."""
    table = chosen(pinned_threads(lake)[1], settings)
    survey = take_survey(table, settings.include_partial)
    _require_threads(survey, settings.site)
    shipping = table.where(ships(settings.include_partial))
    capped = with_caps(shipping, settings.max_answers, settings.max_comments)
    sites = [site for site in survey.sites if site]
    cases = cases_of_thread(sites, settings.math_sites)
    with ThreadPoolExecutor(2) as pool:
        overview = pool.submit(_overview, survey, shipping, settings)
        picks = pick(find_candidates(capped, cases, settings.threads, settings.seed), settings.threads)
        sources = pool.submit(_sources, lake, picks)
        picked = _of_picks(mark_capped(capped), picks)
        rows = picked.withColumn("posts", cases_of_posts(sites, settings.math_sites)).toArrow().to_pylist()
    by_link = {post["link"]: post["cases"] for row in rows for post in row.pop("posts")}
    by_key = {(row["site"], row["question_id"]): row for row in rows}
    return Sample(picks, [by_key[p[:2]] for p in picks], sources.result(), by_link, overview.result())


def _require_threads(survey: Survey, sites: Sequence[str]) -> None:
    if absent := sorted(set(sites) - survey.sites.keys()):
        raise UsageError(f"--site: the lake has nothing of {', '.join(absent)}. `status` lists its sites.")
    if not survey.total.shipped["questions"]:
        lost = survey.total.reasons("held_back", "questions") + survey.total.reasons("quarantined", *KINDS)
        is_partial = lost.keys() & PARTIAL_REASONS
        remedy = "--include-partial samples partial threads." if is_partial else "Run `fetch` or `import`."
        remedy = "Loosen the filters." if FILTERED in lost else remedy
        raise StackcorpusError(f"There is no thread to sample ({by_reason(lost) or 'none found'}). {remedy}")


def _of_picks(rows: DataFrame, picks: Sequence[Pick]) -> DataFrame:
    # The first condition reaches the Parquet reader; the second is exact.
    near = rows.where(F.col("question_id").isin([p.question_id for p in picks]))
    return near.where(
        F.concat_ws(" ", "site", "question_id").isin([f"{p.site} {p.question_id}" for p in picks])
    )


def _sources(lake: Lake, picks: Sequence[Pick]) -> dict[PostKey, list[Row]]:
    posts = with_questions(lake.read(POSTS).where(F.col("problem").isNull()))
    copies = _of_picks(posts, picks).toArrow().to_pylist()
    found = defaultdict(list)
    for copy in sorted(copies, key=lambda copy: copy["snapshot_date"] or "", reverse=True):
        key = copy["site"], copy["comment_id"] is not None, copy["comment_id"] or copy["post_id"]
        found[key].append(copy)
    return dict(found)


def _overview(survey: Survey, shipping: DataFrame, settings: SampleSettings) -> LakeOverview:
    counts = {(chart, label): count for chart, label, count in distributions(shipping).dropna().collect()}
    years = [int(label) for chart, label in counts if chart == "year"]
    return {
        **overview_of_survey(survey, shipping, settings.include_partial),
        "filters": settings.model_dump(mode="json", include=set(Filters.model_fields), exclude_defaults=True),
        "threads_by_year": {
            str(y): counts.get(("year", str(y)), 0) for y in range(min(years), max(years) + 1)
        },
        "threads_by_answers": {size: counts.get(("answers", size), 0) for size in SIZES},
    }
