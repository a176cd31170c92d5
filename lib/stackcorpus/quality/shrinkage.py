"""Compares each site with what it had at the lake's last release.

Sites are measured before any filter or step, so that choosing less neither trips the check nor hides a loss.
"""

from collections.abc import Iterator, Mapping

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.model.site_size import SiteSize
from stackcorpus.quality.gate import Failure, setting_for
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.quality.survey import POST_KINDS
from stackcorpus.release.filters import site_reason
from stackcorpus.release.manifest import Manifest

FEWEST_LOST = 10
Sizes = Mapping[tuple[str, str], SiteSize]  # By site and kind of post.


def site_sizes(threads: DataFrame) -> Sizes:
    """`threads` has the columns of the `threads` table."""
    forgotten = F.expr("filter(losses, loss -> loss.reason = 'forgotten')")
    of_kinds = (
        F.expr(
            f"""named_struct(
                'whole', sum(IF(status = 'whole', in_record.{kind}, 0)),
                'partial', sum(IF(status = 'partial', in_record.{kind}, 0)),
                'forgotten', sum(aggregate(gone, 0L, (n, x) -> n + IF(x.kind = '{kind}', x.count, 0)))
            ) AS {kind}"""
        )
        for kind in POST_KINDS
    )
    sites = threads.where("site IS NOT NULL").withColumn("gone", forgotten).groupBy("site").agg(*of_kinds)
    return {
        (row.site, kind): SiteSize(row.site, kind, **row[kind].asDict())
        for row in sites.collect()
        for kind in POST_KINDS
    }


def sizes_in_release(manifest: Manifest) -> Sizes:
    """A manifest does not say which posts are in partial threads, so any that might be count as partial."""
    sizes, partial_threads = {}, manifest["partial_threads"]
    for site, counts in manifest["counts"]["threads"]["sites"].items():
        for kind in POST_KINDS:
            posts = sum(counts["licenses"].get(kind, {}).values())
            partial = min(posts, partial_threads) if kind == "questions" or not partial_threads else posts
            sizes[site, kind] = SiteSize(site, kind, posts - partial, partial)
    return sizes


def new_sizes(recorded: Sizes, last: Sizes, now: Sizes, settings: ValidateSettings) -> list[SiteSize]:
    """What a release adds to the record. A site that it leaves out keeps the size that it last had."""
    sizes = (
        last.get(key) if site_reason(key[0], settings) else now.get(key, SiteSize(*key))
        for key in sorted({*last, *now})
    )
    return [size for size in sizes if size and size != recorded.get((size.site, size.kind))]


def shrinkage_failures(last: Sizes, now: Sizes, settings: ValidateSettings) -> Iterator[Failure]:
    def shippable(size: SiteSize) -> int:
        return size.whole + (size.partial if settings.include_partial else 0)

    for site in sorted({site for site, _ in last if not site_reason(site, settings)}):
        shares = {}
        for kind in POST_KINDS:
            before, after = last[site, kind], now.get((site, kind), SiteSize(site, kind))
            had, has = shippable(before), shippable(after)
            forgotten = max(after.forgotten - before.forgotten, 0)
            lost = had - has - forgotten
            is_most_of_a_tiny_site = kind == "questions" and lost > had / 2
            if lost > settings.max_shrinkage * had and (lost >= FEWEST_LOST or is_most_of_a_tiny_site):
                change = f"from {had:,} to {has:,} {'threads' if kind == 'questions' else kind}"
                shares[f"{change} (`forget` explains {forgotten:,})" if forgotten else change] = lost / had
        if shares:
            yield Failure(
                "shrinkage",
                f"Since this lake's last release, {site} has gone {', '.join(shares)}.",
                "Check the last `import` or `fetch`, and the lists of losses; "
                f"--max-shrinkage {setting_for(max(shares.values()))} accepts the loss.",
            )
