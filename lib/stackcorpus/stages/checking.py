"""Puts a lake's threads before the gate, for `validate` and for every export."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.lake import Lake
from stackcorpus.model.site_size import SiteSize
from stackcorpus.quality.choosing import Prepare
from stackcorpus.quality.license_audit import audit_licenses, listing_only
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.quality.shrinkage import new_sizes, shrinkage_failures, site_sizes
from stackcorpus.quality.validation import Validation, validate
from stackcorpus.release.filters import site_reason
from stackcorpus.stages.conversion_settings import conversion_settings
from stackcorpus.stages.last_release import recorded_sizes, unrecorded_sizes
from stackcorpus.stages.provenance import pinned_threads
from stackcorpus.stages.settings import ConversionSettings
from stackcorpus.tables import POSTS


@dataclass
class Checked:
    version: int  # Of `threads`.
    conversion: ConversionSettings
    validation: Validation
    sizes: list[SiteSize]  # For the lake to record, once these threads are released.


def check_lake(
    lake: Lake,
    settings: ValidateSettings,
    *,
    out: str | None = None,
    sample: DataFrame | None = None,
    prepare: Prepare | None = None,
    pinned: tuple[int, DataFrame] | None = None,
    passed_sites: Collection[str] = (),
) -> Checked:
    """A `sample` stands in for the table. It is no release of the lake, so its size is of no interest."""
    version, table = pinned or pinned_threads(lake)
    posts = lake.read(POSTS)
    if settings.site:
        table, posts = (rows.where(F.col("site").isin(*settings.site)) for rows in (table, posts))
    # These small queries mostly wait, and so does Great Expectations.
    with ThreadPoolExecutor(2) as pool:
        audit = pool.submit(audit_licenses, posts)
        measured = pool.submit(lambda: (recorded_sizes(lake), site_sizes(table))) if sample is None else None
        conversion = conversion_settings(lake)
        threads = table if sample is None else sample
        validation = validate(threads, settings, conversion.math_sites, prepare, passed_sites)
    validation.license_audit = listing_only(audit.result(), validation.shipping)
    if not measured:
        return Checked(version, conversion, validation, [])
    recorded, now = measured.result()
    last = {**(unrecorded_sizes(out, version) if out else {}), **recorded}
    validation.sites_released_before = len({site for site, _ in last if not site_reason(site, settings)})
    validation.failures[:0] = shrinkage_failures(last, now, settings)
    return Checked(version, conversion, validation, new_sizes(recorded, last, now, settings))
