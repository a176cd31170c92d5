"""manifest.json, which lists a release's files and says where they came from."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Literal, NotRequired, TypedDict

from pydantic import TypeAdapter, ValidationError

from stackcorpus import __version__
from stackcorpus.errors import StackcorpusError
from stackcorpus.model.posts import utc_text
from stackcorpus.settings import Settings, is_uri
from stackcorpus.storage import Place

MANIFEST = "manifest.json"
FORMAT = "stackcorpus-release"
FORMAT_VERSION = 2
# Left out: Spark properties and URIs can hold secrets, and our paths mean nothing to a customer.
_PRIVATE_SETTINGS = {"spark", "jars", "lake", "out", "quality_out", "overwrite"}
_PRIVATE_SETTINGS |= {"api_key", "api_key_secret", "endpoint"}

Manifest = dict[str, Any]


class StoredFile(TypedDict):
    path: str
    bytes: int
    sha256: str


class ShardCounts(TypedDict):
    lines: int
    uncompressed_bytes: int
    licenses: dict[str, dict[str, int]]  # How many posts, by kind and then by licence.


class Shard(StoredFile, ShardCounts):
    parquet: NotRequired[StoredFile]


class LedgerEntry(TypedDict):
    input: int
    shipped: int
    held_back: dict[str, int]  # By reason.
    quarantined: dict[str, int]


class _Stamp(TypedDict):
    format: Literal["stackcorpus-release"]
    format_version: int


class _Contents(TypedDict):
    """What every manifest has, whatever its kind."""

    kind: str
    ledger: dict[str, LedgerEntry]
    counts: dict[str, Any]
    shards: list[Shard]
    files: list[StoredFile]


def start_manifest(kind: str, settings: Settings) -> Manifest:
    chosen = settings.model_dump(mode="json", exclude=_PRIVATE_SETTINGS)
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "stackcorpus_version": __version__,
        "created": utc_text(datetime.now(UTC)),
        "settings": {name: _without_folders(value) for name, value in chosen.items()},
    }


def _without_folders(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    if isinstance(value, str) and (value.startswith("/") or is_uri(value)):
        return re.split("[/@]", value.partition("?")[0])[-1]
    return value


def as_json(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False, default=str) + "\n").encode()


def read_manifest(root: Place) -> Manifest:
    if not (root / MANIFEST).is_file():
        raise StackcorpusError(f"{root} is no release: it has no {MANIFEST}.")
    text = (root / MANIFEST).read()
    try:
        if TypeAdapter(_Stamp).validate_json(text)["format_version"] > FORMAT_VERSION:
            raise StackcorpusError(f"{root} was written by a later stackcorpus. Upgrade stackcorpus.")
        TypeAdapter(_Contents).validate_json(text, strict=True)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        raise StackcorpusError(
            f"{root / MANIFEST} is damaged, or was not written by stackcorpus ({cause})."
        ) from error
    manifest: Manifest = json.loads(text)
    return manifest


def manifest_sha256(root: Place) -> str:
    """The manifest vouches for every other file, so this one hash identifies the release."""
    return sha256((root / MANIFEST).read()).hexdigest()


def files_of(shards: Iterable[Shard]) -> list[StoredFile]:
    return [file for shard in shards for file in (shard, shard.get("parquet")) if file]


def listed_files(manifest: Manifest) -> dict[str, StoredFile]:
    return {file["path"]: file for file in (*files_of(manifest["shards"]), *manifest["files"])}


def collection_of(path: str) -> str:
    return path.partition("/")[0]


def is_parquet(path: str) -> bool:
    return path.endswith(".parquet")


def site_of_shard(path: str) -> str:
    """Its folder is `site=HOST`, or for Parquet just `HOST`. Empty if it has no such folder."""
    found = re.search(r"/site=([^/]+)/|/([^/]+\.[a-z]+)/[^/]+\.parquet$", path)
    return found[1] or found[2] if found else ""


def count_shards(shards: Iterable[Shard]) -> dict[str, Any]:
    records = size = 0
    licenses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for shard in shards:
        records += shard["lines"]
        size += shard["uncompressed_bytes"]
        for kind, numbers in shard["licenses"].items():
            licenses[kind].update(numbers)
    by_kind = {kind: dict(sorted(numbers.items())) for kind, numbers in sorted(licenses.items())}
    return {"records": records, "uncompressed_bytes": size, "licenses": by_kind}


def count_collections(shards: Iterable[Shard]) -> dict[str, Any]:
    """For each top folder: its records, bytes and licences, in all and by site."""
    groups: defaultdict[str, defaultdict[str, list[Shard]]] = defaultdict(lambda: defaultdict(list))
    for shard in shards:
        groups[collection_of(shard["path"])][site_of_shard(shard["path"])].append(shard)
    return {
        name: count_shards(shard for group in sites.values() for shard in group)
        | {"sites": {site: count_shards(group) for site, group in sites.items() if site}}
        for name, sites in groups.items()
    }


def ledger_faults(ledger: Mapping[str, LedgerEntry]) -> list[str]:
    faults = []
    for name, entry in ledger.items():
        placed = entry["shipped"] + sum(entry["held_back"].values()) + sum(entry["quarantined"].values())
        if placed != entry["input"]:
            faults.append(
                f"The ledger does not add up for {name}: {entry['input']:,} went in, "
                f"but {placed:,} are shipped, held back or quarantined."
            )
    return faults
