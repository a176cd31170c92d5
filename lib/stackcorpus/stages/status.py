"""What a lake holds, and what a crawl has left to do."""

from collections.abc import Iterator

from pyspark.sql import functions as F
from rich.filesize import decimal

from stackcorpus.archives.dumps.summary import dump_summary
from stackcorpus.crawl.summary import crawl_status
from stackcorpus.lake import Lake, open_lake
from stackcorpus.lake.upkeep import lake_size
from stackcorpus.progress import counted
from stackcorpus.settings import LakeSettings
from stackcorpus.tables import RAW_PAGES, THREADS


def run_status(settings: LakeSettings) -> None:
    lake = open_lake(settings)
    sections = {
        "Stored pages": _page_lines(lake),
        "Crawl": crawl_status(lake),
        "Dumps": list(_dump_lines(lake)),
        "Threads, as last assembled": thread_lines(lake) or ["none yet: run `stackcorpus build`"],
        "Size": [_size_line(lake)],
    }
    for title, lines in sections.items():
        if lines:
            print(title, *lines, sep="\n  ")


def _size_line(lake: Lake) -> str:
    stored, unneeded = lake_size(lake)
    if unneeded is None:
        return f"{decimal(stored)}, without the earlier versions that `stackcorpus clean` would free"
    return f"{decimal(stored)}, of which `stackcorpus clean` would free {decimal(unneeded)}"


def _page_lines(lake: Lake) -> list[str]:
    stored = lake.read(RAW_PAGES).where(F.col("outcome") == "ok").groupBy("site", "kind").count()
    by_site: dict[str, list[str]] = {}
    for site, kind, count in sorted(stored.collect()):
        by_site.setdefault(site, []).append(f"{count:,} {kind}")
    return [f"{site}: {', '.join(counts)}" for site, counts in by_site.items()]


def _dump_lines(lake: Lake) -> Iterator[str]:
    for dump in dump_summary(lake):
        rows = ", ".join(f"{count:,} {table}" for table, count in dump["rows"].items())
        yield f"{dump['site']}, as of {dump['snapshot_date']}: {rows}"
        yield from (f"  No {table}: {cost}." for table, cost in dump["missing_tables"].items())


def thread_lines(lake: Lake) -> list[str]:
    threads = lake.read(THREADS)
    is_thread = F.col("inputs.questions") > 0
    states = threads.where(is_thread).groupBy(F.coalesce("reason", F.lit("")).alias("reason")).count()
    losses = threads.select(F.inline("losses")).where(F.col("fate") == "quarantined")
    quarantined = losses.groupBy("kind", "reason").agg(F.sum("count"), F.min("detail"))
    return [
        *(
            f"{counted(count, 'thread')} {f'held back: {reason}' if reason else 'whole'}"
            for reason, count in sorted(states.collect())
        ),
        *(
            f"{counted(count, kind.removesuffix('s'))} quarantined: {reason} (such as {example})"
            for kind, reason, count, example in sorted(quarantined.collect())
        ),
    ]
