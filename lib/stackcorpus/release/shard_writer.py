"""The one way that lines become shards. A task cuts them to size, writes them, and reads each shard back."""

import gzip
import io
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any, Self, cast

import pyarrow as pa
import zstandard
from isal.isal_zlib import crc32

from stackcorpus.errors import StackcorpusError
from stackcorpus.model.json_lines import with_line_ends_escaped
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.release.collection import Collection
from stackcorpus.release.folder import Draft
from stackcorpus.release.manifest import Shard, StoredFile, is_parquet
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.shard_files import open_lines, read_shard, shard_suffix, stored_file
from stackcorpus.storage import Place

_BUFFER_BYTES = 1 << 20
_ROW_GROUP_BYTES = 32 << 20


@dataclass(frozen=True)
class ShardWriter:
    """The part of a `ReleaseWriter` that tasks use."""

    draft: Draft
    settings: OutputSettings

    def open(self, collection: Collection, stem: Callable[[int], str]) -> "ShardSeries":
        """`stem` gives the path of the first shard, the second and so on, without a suffix."""
        return ShardSeries(self, collection, stem)


class ShardSeries:
    """Takes lines in order. When its `with` block ends, `shards` has their entries for the manifest."""

    def __init__(self, writer: ShardWriter, collection: Collection, stem: Callable[[int], str]) -> None:
        self._draft, self._settings = writer.draft, writer.settings
        self._collection, self._stem = collection, stem
        self._files, self._scratch = ExitStack(), ExitStack()
        self._size = self._checksum = 0
        self.shards: list[Shard] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        with self._scratch:
            if failure[0]:
                self._files.__exit__(*failure)
            elif self._size:
                self._end_shard()

    def add(self, line: bytes) -> None:
        line = with_line_ends_escaped(line)
        if self._size and self._size + len(line) > self._settings.shard_size:
            self._end_shard()
        if not self._size:
            self._begin_shard()
        self._stream.write(line)
        self._size += len(line)
        self._checksum = crc32(line, self._checksum)

    def _begin_shard(self) -> None:
        self._path, self._parquet = _paths(self._stem(len(self.shards)), self._settings)
        if is_parquet(self._path):
            # The rows are made from the lines and checked against them, but only the rows ship.
            self._text = Place(self._scratch.enter_context(TemporaryDirectory())) / "lines"
            file, compression = self._text.create(), "none"
        else:
            self._text = self._draft.place / self._path
            file, compression = self._draft.create(self._path), self._settings.compression
        enter = self._files.enter_context
        self._stream = enter(
            _compressing(enter(pa.BufferedOutputStream(enter(file), _BUFFER_BYTES)), compression)
        )

    def _end_shard(self) -> None:
        self._files.close()
        folder = self._draft.place
        if self._parquet:
            with self._draft.create(self._parquet) as file:
                _write_parquet(file, self._text, self._collection.shape)
        reading = read_shard(folder, self._path, self._collection, self._parquet, self._text)
        self._scratch.close()
        if reading.faults:
            raise StackcorpusError(reading.faults[0])
        if (reading.size, reading.checksum) != (self._size, self._checksum):
            raise StackcorpusError(
                f"{self._path} does not read back as it was written. Run the command again."
            )
        with (folder / self._path).open() as file:
            stored = StoredFile(path=self._path, bytes=file.size(), sha256=reading.sha256)
        shard = cast(Shard, {**stored, **reading.counts()})
        if self._parquet and self._parquet != self._path:
            shard["parquet"] = stored_file(folder, self._parquet)
        self.shards.append(shard)
        self._size = self._checksum = 0


def _paths(stem: str, settings: OutputSettings) -> tuple[str, str | None]:
    """Of the shard and its Parquet file. pandas refuses `site=` folders when there is a `site` column."""
    path = stem + shard_suffix(dict(settings))
    if is_parquet(path):
        return (path.replace("/site=", "/"),) * 2
    twin = re.sub("/site=([^/]+)/part", r"/\1", f"parquet/{stem}.parquet")
    return path, twin if settings.parquet else None


def _compressing(file: pa.NativeFile, compression: str) -> AbstractContextManager[Any]:
    if compression == "gzip":
        return gzip.GzipFile(filename="", mode="wb", compresslevel=6, fileobj=file, mtime=0)
    if compression == "zstd":
        return zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False)
    return nullcontext(file)


def _write_parquet(file: pa.NativeFile, shard: Place, shape: type) -> None:
    from pyarrow import json, parquet

    schema = arrow_schema(shape)
    with open_lines(shard) as lines, parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        while text := b"".join(lines.readlines(_ROW_GROUP_BYTES)):
            one_block = json.ReadOptions(use_threads=False, block_size=len(text) + 1)
            writer.write_table(json.read_json(io.BytesIO(text), one_block, json.ParseOptions(schema)))
