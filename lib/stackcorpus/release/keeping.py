"""Which shards of the release that is being replaced can stay where they are."""

from collections.abc import Container

from pyspark.sql import SparkSession

from stackcorpus.release.folder import manifest_in, visible_files
from stackcorpus.release.manifest import Shard, files_of, is_parquet, site_of_shard
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.shard_files import shard_suffix
from stackcorpus.release.verify import changed_files
from stackcorpus.storage import Place


def shards_of_sites(spark: SparkSession, settings: OutputSettings, sites: Container[str]) -> list[Shard]:
    """A site is left out if one of its files is damaged, or is not in the format that is now wanted."""
    root, suffix = Place(settings.out), shard_suffix(dict(settings))
    has_twins = settings.parquet and not is_parquet(suffix)
    wanted = [shard for shard in _old_shards(root) if site_of_shard(shard["path"]) in sites]
    fitting = [s for s in wanted if s["path"].endswith(suffix) and ("parquet" in s) == has_twins]
    intact = {shard["path"] for shard in _intact(spark, root, fitting)}
    spoiled = {site_of_shard(shard["path"]) for shard in wanted if shard["path"] not in intact}
    return [shard for shard in wanted if site_of_shard(shard["path"]) not in spoiled]


def same_as_before(spark: SparkSession, root: Place, written: list[Shard]) -> list[Shard]:
    old = {shard["path"]: shard for shard in _old_shards(root)}
    return _intact(spark, root, [shard for shard in written if shard == old.get(shard["path"])])


def _old_shards(root: Place) -> list[Shard]:
    return list((manifest_in(root) or {}).get("shards", []))


def _intact(spark: SparkSession, root: Place, shards: list[Shard]) -> list[Shard]:
    sizes = visible_files(root) if shards else {}
    present = [file for file in files_of(shards) if sizes.get(file["path"]) == file["bytes"]]
    sound = {file["path"] for file in present}.difference(changed_files(spark, root, present))
    return [shard for shard in shards if all(file["path"] in sound for file in files_of([shard]))]
