"""The one way that lines become shards. A task cuts them to size, writes them, and reads each shard back."""

import gzip
import io
import re
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from typing import Any, Self, cast

import pyarrow as pa
import zstandard

from stackcorpus.errors import StackcorpusError
from stackcorpus.model.json_lines import with_line_ends_escaped
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.release.collection import Collection
from stackcorpus.release.folder import Draft
from stackcorpus.release.manifest import Shard
from stackcorpus.release.settings import Compression, OutputSettings
from stackcorpus.release.shard_files import SUFFIXES, open_lines, read_shard, stored_file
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
        self._files = ExitStack()
        self._size = self._checksum = 0
        self.shards: list[Shard] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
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
        self._checksum = zlib.crc32(line, self._checksum)

    def _begin_shard(self) -> None:
        self._path = f"{self._stem(len(self.shards))}.jsonl{SUFFIXES[self._settings.compression]}"
        file = self._files.enter_context(self._draft.create(self._path))
        buffered = self._files.enter_context(pa.BufferedOutputStream(file, _BUFFER_BYTES))
        self._stream = self._files.enter_context(_compressing(buffered, self._settings.compression))

    def _end_shard(self) -> None:
        self._files.close()
        folder, twin = self._draft.place, None
        if self._settings.parquet:
            # Parquet readers refuse a `site=` folder whose files have a `site` column too.
            twin = re.sub("/site=([^/]+)/part", r"/\1", f"parquet/{self._stem(len(self.shards))}.parquet")
            with self._draft.create(twin) as file:
                _write_parquet(file, folder / self._path, self._collection.shape)
        reading = read_shard(folder, self._path, self._collection, twin)
        if reading.faults:
            raise StackcorpusError(reading.faults[0])
        if (reading.size, reading.checksum) != (self._size, self._checksum):
            raise StackcorpusError(
                f"{self._path} does not read back as it was written. Run the command again."
            )
        shard = {**stored_file(folder, self._path), **reading.counts()}
        self.shards.append(cast(Shard, shard | ({"parquet": stored_file(folder, twin)} if twin else {})))
        self._size = self._checksum = 0


def _compressing(file: pa.NativeFile, compression: Compression) -> AbstractContextManager[Any]:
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
