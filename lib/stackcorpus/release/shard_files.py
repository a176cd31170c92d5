"""Reads a shard's file, to see what it really holds."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import jsonschema_rs
import orjson
import pyarrow as pa
from isal.isal_zlib import crc32

from stackcorpus.model.shapes import json_schema
from stackcorpus.network.licenses import LICENSES
from stackcorpus.release.collection import Collection, Record
from stackcorpus.release.manifest import ShardCounts, StoredFile, is_parquet, site_of_shard
from stackcorpus.storage import Place

_COMPRESSED = {"none": "", "gzip": ".gz", "zstd": ".zst"}
_BLOCK_BYTES = 1 << 20
_MOST_FAULTS = 3


def shard_suffix(settings: Mapping[str, Any]) -> str:
    """From a manifest's settings."""
    return (
        ".parquet" if settings.get("format") == "parquet" else f".jsonl{_COMPRESSED[settings['compression']]}"
    )


@contextmanager
def open_lines(place: Place, seen: Callable[[bytes], object] = len) -> Iterator[io.BufferedReader]:
    """A shard as JSON Lines, whatever its format. `seen` gets the stored bytes, unless they are Parquet."""
    with closing(_rows_as_lines(place) if is_parquet(place.location) else _blocks(place, seen)) as blocks:
        stream: Any = _Joined(blocks)
        for codec, suffix in _COMPRESSED.items():
            if suffix and place.location.endswith(suffix):
                stream = pa.input_stream(stream, codec)
        yield io.BufferedReader(stream, _BLOCK_BYTES)


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._block.readinto(buffer)) and (block := next(self._blocks, None)) is not None:
            self._block = io.BytesIO(block)
        return size


def _blocks(place: Place, seen: Callable[[bytes], object]) -> Generator[bytes, None, None]:
    with place.open() as file:
        while block := file.read(_BLOCK_BYTES):
            seen(block)
            yield block


def _rows_as_lines(place: Place) -> Generator[bytes, None, None]:
    for rows in _parquet_batches(place):
        yield b"".join(orjson.dumps(row, str, orjson.OPT_APPEND_NEWLINE) for row in rows)


def stored_file(root: Place, path: str) -> StoredFile:
    digest = hashlib.sha256()
    size = sum(map(len, _blocks(root / path, digest.update)))
    return StoredFile(path=path, bytes=size, sha256=digest.hexdigest())


@dataclass
class Reading:
    """What one shard holds, and what is wrong with it."""

    path: str
    lines: int = 0
    size: int = 0
    checksum: int = 0  # Of the lines.
    sha256: str = ""  # Of the file.
    licenses: dict[tuple[str, str], int] = field(default_factory=lambda: defaultdict(int))
    faults: list[str] = field(default_factory=list)

    def fault(self, text: str) -> None:
        if len(self.faults) < _MOST_FAULTS:
            self.faults.append(f"{self.path}, line {self.lines}: {text}")

    def counts(self) -> ShardCounts:
        licenses: dict[str, dict[str, int]] = {}
        for (kind, name), count in sorted(self.licenses.items()):
            licenses.setdefault(kind, {})[name] = count
        return ShardCounts(lines=self.lines, uncompressed_bytes=self.size, licenses=licenses)


def read_shard(
    root: Place, path: str, collection: Collection, twin: str | None, text: Place | None = None
) -> Reading:
    """Check each line against the schema, for its credits, and against its row in the Parquet `twin`.

    `text` has the lines, if they are not to be read from `path`.
    """
    reading, site, digest = Reading(path), site_of_shard(path), hashlib.sha256()
    validator = jsonschema_rs.validator_for(json_schema(collection.shape))
    rows = chain.from_iterable(_parquet_batches(root / twin)) if twin else None
    with open_lines(text or root / path, digest.update) as lines:
        for line in lines:
            reading.lines += 1
            reading.size += len(line)
            reading.checksum = crc32(line, reading.checksum)
            row = next(rows, None) if rows else None
            try:
                record = orjson.loads(line)
                validator.validate(record)
            except orjson.JSONDecodeError as error:
                reading.fault(f"it is not JSON ({error.msg}).")
            except jsonschema_rs.ValidationError as error:
                where = "/".join(map(str, error.instance_path)) or "the record"
                reading.fault(f"{where} does not fit the schema ({error.message[-120:]}).")
            else:
                _count_credits(record, collection, reading)
                if site and record.get("site", site) != site:
                    reading.fault(f"it is of {record['site']}, in another site's folder.")
                if rows and row != record:
                    reading.fault(f"its row in {twin} differs.")
    if rows and next(rows, None):
        reading.fault(f"{twin} has more rows.")
    reading.sha256 = stored_file(root, path)["sha256"] if is_parquet(path) else digest.hexdigest()
    return reading


def _count_credits(record: Record, collection: Collection, reading: Reading) -> None:
    counts, post = reading.licenses, None
    for kind, post in collection.posts(record):
        name, link = post["content_license"], post["link"]
        counts[kind, name] += 1
        if not (name in LICENSES and post["attribution"] and link and link.startswith("https://")):
            reading.fault(f"{link or 'a post'} lacks its link, licence or attribution.")
    if post is None:
        reading.fault("it credits no post.")


def _parquet_batches(place: Place) -> Iterator[list[Record]]:
    from pyarrow import parquet

    with place.open() as file:
        for batch in parquet.ParquetFile(file).iter_batches(batch_size=256, use_threads=False):
            yield batch.to_pylist()
