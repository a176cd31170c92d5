"""Checks a folder's files against its manifest."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.release.collection import THREADS, Collection
from stackcorpus.release.folder import visible_files
from stackcorpus.release.manifest import (
    MANIFEST,
    Manifest,
    Shard,
    ShardCounts,
    StoredFile,
    collection_of,
    count_collections,
    is_parquet,
    ledger_faults,
    listed_files,
    manifest_sha256,
)
from stackcorpus.release.reader import map_shards, open_release
from stackcorpus.release.shard_files import read_shard, stored_file
from stackcorpus.settings import is_uri
from stackcorpus.storage import Place

_FAULTS = pa.schema([("fault", pa.string())])
_MOST_FAULTS_SHOWN = 20
MISCOUNTED = "does not hold the lines and posts that the manifest gives it."


def open_threads(location: str, out: str) -> Manifest:
    """The manifest, with its own `sha256`, for a command that reads the release and may write to `out`."""
    root, manifest = Place(location), open_release(location)
    if out and _resolved(out).is_relative_to(_resolved(location)):
        raise UsageError(f"--out: {out} would change the release. Give a folder outside it.")
    if manifest["kind"] != THREADS.name:
        raise UsageError(f"{root} holds {manifest['kind']}, not threads. Give the folder that `build` wrote.")
    check_folder(root, manifest)
    return manifest | {"sha256": manifest_sha256(root)}


def require_unchanged(root: Place, manifest: Manifest) -> None:
    if manifest_sha256(root) != manifest["sha256"]:
        raise StackcorpusError(f"{root} was replaced while it was being read. Run the command again.")


def _resolved(location: str) -> Path:
    return Path(location) if is_uri(location) else Path(location).resolve()


def check_folder(root: Place, manifest: Manifest) -> None:
    """All that can be seen without reading a shard. Only a file that is in the folder is ever opened."""
    sizes, listed = visible_files(root), listed_files(manifest)
    faults = [f"{path} is not in the manifest." for path in sorted(sizes.keys() - listed.keys() - {MANIFEST})]
    for path, file in listed.items():
        if path not in sizes:
            faults.append(f"{path} is missing.")
        elif sizes[path] != file["bytes"]:
            faults.append(f"{path} has {sizes[path]:,} bytes, and the manifest says {file['bytes']}.")
        elif file in manifest["files"] and stored_file(root, path) != file:
            faults.append(_changed(path))
    refuse(root, faults)


def check_hashes(spark: SparkSession, root: Place, shards: Sequence[Shard]) -> None:
    """The quick part of `verify`, for a command that is about to read these shards."""
    refuse(root, list(map(_changed, changed_files(spark, root, shards))))


def changed_files(spark: SparkSession, root: Place, files: Sequence[StoredFile]) -> list[str]:
    def check(task: Mapping[str, Any]) -> Iterator[pa.RecordBatch]:
        if stored_file(root, task["path"])["sha256"] != task["sha256"]:
            yield pa.record_batch([[task["path"]]], _FAULTS)

    tasks = [{**file, "uncompressed_bytes": file["bytes"]} for file in files]
    return sorted(row.fault for row in map_shards(spark, tasks, check, _FAULTS).collect()) if files else []


def refuse(root: Place, faults: list[str]) -> None:
    if faults:
        lines = [f"  {fault}" for fault in faults[:_MOST_FAULTS_SHOWN]]
        lines += [f"  ... and {len(faults) - len(lines):,} more."] if len(faults) > len(lines) else []
        raise StackcorpusError("\n".join([f"{root} does not pass:", *lines]))


def _changed(path: str) -> str:
    return f"{path} has changed: its SHA-256 is not the manifest's."


def shard_faults(
    spark: SparkSession, root: Place, shards: Sequence[Shard], collections: Sequence[Collection]
) -> list[str]:
    by_name = {collection.name: collection for collection in collections}

    def check(shard: Shard) -> Iterator[pa.RecordBatch]:
        yield pa.record_batch([pa.array(_faults_of(root, shard, by_name), pa.string())], _FAULTS)

    return sorted(row.fault for row in map_shards(spark, shards, check, _FAULTS).collect())


def _faults_of(root: Place, shard: Shard, collections: dict[str, Collection]) -> list[str]:
    path, twin = shard["path"], shard.get("parquet")
    if twin and stored_file(root, twin["path"]) != twin:
        return [_changed(twin["path"])]
    if collection_of(path) not in collections:
        return [f"{path} lies in no folder of records."]
    try:
        reading = read_shard(root, path, collections[collection_of(path)], twin["path"] if twin else None)
    except (OSError, ValueError, pa.ArrowException) as error:
        is_intact = stored_file(root, path)["sha256"] == shard["sha256"]
        return [f"{path} cannot be read: {error}" if is_intact else _changed(path)]
    if reading.sha256 != shard["sha256"]:
        return [_changed(path)]
    # Parquet keeps a line's values, and not its length.
    keys = ("lines", "licenses") if is_parquet(path) else tuple(ShardCounts.__annotations__)
    is_counted = all(shard.get(key) == reading.counts().get(key) for key in keys)
    return reading.faults or ([] if is_counted else [f"{path} {MISCOUNTED}"])


def manifest_faults(manifest: Manifest) -> list[str]:
    counts = count_collections(manifest["shards"])
    differ = counts != manifest["counts"]
    return ledger_faults(manifest["ledger"]) + ["The manifest's counts are not those of its shards."] * differ
