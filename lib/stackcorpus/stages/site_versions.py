"""Brings `threads` up to date, assembling only the sites whose inputs have changed."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.lake import Lake, sql_text
from stackcorpus.lake.editing import last_edit, last_edit_ever
from stackcorpus.lake.forgotten import stored_requests
from stackcorpus.lake.locking import holding, is_running
from stackcorpus.lake.upkeep import free_earlier_versions
from stackcorpus.progress import counted, say, step
from stackcorpus.stages.assemble import assembling, is_assembled
from stackcorpus.stages.conversion_settings import conversion_settings
from stackcorpus.stages.fingerprints import assembler_version, fingerprint
from stackcorpus.stages.license import with_license
from stackcorpus.stages.matching import renew_requests
from stackcorpus.tables import POSTS, RAW_PAGES, THREADS
from stackcorpus.threads.forgetting import Requests

Site = str | None  # None for the files that could not be read, and name no site.


class SiteVersions:
    """A site's version is a hash of the code, of its posts and pages, and of all requests to forget.

    It depends on no table's version, so it survives compaction, and a change to another site.
    """

    def __init__(self, lake: Lake) -> None:
        with ThreadPoolExecutor() as pool:
            inputs, stored = pool.submit(_inputs, lake), pool.submit(_stored, lake)
            self.requests = _requests(lake)
            self._shared = assembler_version(), self.requests.summary(), last_edit_ever(lake, POSTS)
        self._inputs, self.stored = inputs.result(), stored.result()

    def of(self, site: Site) -> str:
        return fingerprint(self._shared, self._inputs.get(site))

    def has_pages(self, site: Site) -> bool:
        return site in self._inputs and self._inputs[site][0] > 0

    def sites(self, among: Collection[str] = ()) -> set[Site]:
        """Those that have threads, or will have. Tombstones alone give none."""
        sites = {site for site, (_, sources, _) in self._inputs.items() if sources} | self.stored.keys()
        return sites.intersection(among) if among else sites

    def stale(self, among: Collection[str] = ()) -> set[Site]:
        return {site for site in self.sites(among) if self.stored.get(site) != self.of(site)}


def write_threads(lake: Lake, sites: Collection[str] = (), *, full: bool = False) -> None:
    """Without `sites`, it looks at all. With `full`, it also assembles those that are current."""
    with holding(lake, "assemble"), step("Assembling threads") as result:
        renew_requests(lake)
        versions = SiteVersions(lake)  # Before reading, so that a change meanwhile leaves the result stale.
        if edit := last_edit(lake, THREADS):
            say(f"The `threads` table was edited by hand ({edit}). Assembling undoes that.")
        if edit or lake.is_of_an_older_format(THREADS):
            sites, full = (), True
        stale = versions.sites(sites) if full else versions.stale(sites)
        result.append(counted(len(stale - {None}), "site") if stale else "nothing has changed")
        if stale or not lake.exists(THREADS):
            _assemble_sites(lake, versions, stale)


def _assemble_sites(lake: Lake, versions: SiteVersions, sites: set[Site]) -> None:
    names = ", ".join(["''", *map(sql_text, sorted(filter(None, sites)))])
    where = f"site IN ({names}) OR site IS NULL" if None in sites else f"site IN ({names})"
    pages = lake.read(RAW_PAGES).where(where) if any(map(versions.has_pages, sites)) else None
    threads = assembling(with_license(lake.read(POSTS).where(where)), pages, versions.requests)
    stamps = {site: versions.of(site) for site in sites}
    stamped = threads.then(partial(map, partial(_stamped, stamps)), THREADS.schema)
    if not is_running(lake, "export"):  # It may be reading an earlier version.
        free_earlier_versions(lake, THREADS)  # The threads that are being replaced stay, to compare with.
    stored = versions.stored.keys()
    lake.replace(THREADS, [stamped], where, has_old=bool(stored & sites), has_others=bool(stored - sites))


def _stamped(stamps: dict[Site, str], threads: pa.RecordBatch) -> pa.RecordBatch:
    column = pa.array(map(stamps.get, threads["site"].to_pylist()), pa.string())
    return threads.append_column("assembler_version", column)


def _requests(lake: Lake) -> Requests:
    rows = stored_requests(lake)
    return Requests.of_rows(rows, conversion_settings(lake).math_sites if rows else ())


def _stored(lake: Lake) -> dict[Site, str]:
    if not lake.exists(THREADS):
        return {}
    return dict(lake.read(THREADS).groupBy("site").agg(F.min("assembler_version")).collect())


def _inputs(lake: Lake) -> dict[Site, tuple[int, int, str]]:
    """For each site: its rows of `raw_pages`, the rows that give a thread, and a sum of hashes of all."""

    def rows(table: DataFrame, is_page: bool, is_source: str, identity: str) -> DataFrame:
        return table.selectExpr(
            "site", f"{is_page} AS is_page", f"{is_source} AS is_source", f"xxhash64({identity}) AS hash"
        )

    found = rows(
        lake.read(POSTS), False, "source = 'dump'", "batch_id, parser_version, converter_version, erasure"
    )
    if lake.exists(RAW_PAGES):
        found = found.union(
            rows(lake.read(RAW_PAGES).where(is_assembled()), True, "outcome != 'gone'", "capture_id")
        )
    # Two halves, each of which a long can add up for two billion rows.
    halves = "concat(sum(shiftright(hash, 32)), ' ', sum(hash & 4294967295))"
    totals = found.groupBy("site").agg(F.count_if("is_page"), F.count_if("is_source"), F.expr(halves))
    return {site: (pages, sources, digest) for site, pages, sources, digest in totals.collect()}
