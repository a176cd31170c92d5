"""What a release says of the lake that it came from."""

from typing import Any

from pyspark.sql import DataFrame

from stackcorpus.archives.dumps.summary import dump_summary
from stackcorpus.crawl.summary import crawl_summary
from stackcorpus.errors import UsageError
from stackcorpus.lake import Lake
from stackcorpus.release.filters import Filters, site_reason
from stackcorpus.tables import FORGOTTEN, POSTS, RAW_DUMPS, RAW_PAGES, THREADS


def pinned_threads(lake: Lake) -> tuple[int, DataFrame]:
    """One Delta version, so that what is written is what was validated, whoever else writes to the lake."""
    version = lake.version(THREADS)
    if version is None:
        raise UsageError(f"The lake {lake.location} has no threads yet. Run `build`, or `assemble`.")
    return version, lake.read(THREADS, version)


def input_versions(lake: Lake) -> dict[str, int]:
    versions = {table.name: lake.version(table) for table in (RAW_PAGES, RAW_DUMPS, POSTS, FORGOTTEN)}
    return {name: version for name, version in versions.items() if version is not None}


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
