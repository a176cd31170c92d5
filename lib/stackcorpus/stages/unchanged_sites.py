"""Finds the sites that an export would ship exactly as the release in --out has them.

Their shards are kept, and their posts are not checked again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.release.filters import site_reason
from stackcorpus.release.folder import manifest_in
from stackcorpus.release.manifest import Shard, site_of_shard
from stackcorpus.release.writer import ReleaseWriter
from stackcorpus.spark.same_code import installed_code
from stackcorpus.stages.export_settings import ExportSettings
from stackcorpus.stages.fingerprints import fingerprint
from stackcorpus.storage import Place

SITE_VERSIONS = "site_versions"  # In the manifest.
# Any other setting may change a site's shards, or the outcome of its checks.
_WITHOUT_EFFECT = {
    *("site", "exclude_site", "meta", "max_shrinkage"),
    *("lake", "out", "overwrite", "quality_out", "spark", "jars"),
}


@dataclass(frozen=True)
class Reuse:
    versions: Mapping[str, str] = field(default_factory=dict)  # By site, for the next export to compare.
    shards: Sequence[Shard] = ()

    @property
    def sites(self) -> set[str]:
        return {site for shard in self.shards if (site := site_of_shard(shard["path"]))}


def find_reuse(threads: DataFrame, settings: ExportSettings, writer: ReleaseWriter) -> Reuse:
    versions = _site_versions(threads, settings)
    old = manifest_in(Place(settings.out))
    # A waiver does not say which site needed it, so its checks must run again on all.
    if old is None or old.get("quality", {}).get("waived") or getattr(settings, "full", False):
        return Reuse(versions)
    unchanged = {site for site, _ in versions.items() & old.get(SITE_VERSIONS, {}).items()}
    return Reuse(versions, writer.keepable(threads.sparkSession, unchanged))


def _site_versions(threads: DataFrame, settings: ExportSettings) -> dict[str, str]:
    """For each chosen site, a hash of what it was assembled from, of the settings and of the code."""
    chosen = settings.model_dump(mode="json", include=ExportSettings.model_fields.keys() - _WITHOUT_EFFECT)
    stamps = threads.groupBy("site").agg(F.min("assembler_version")).dropna().collect()
    return {
        site: fingerprint(stamp, sorted(chosen.items()), installed_code())
        for site, stamp in sorted(stamps)
        if not site_reason(site, settings)
    }
