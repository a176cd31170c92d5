"""Streams the members of a .7z archive, with nothing unpacked to disk.

py7zr reads the archive's list of contents. It decodes on one thread, so the two codecs that real dumps use
are decoded here.
"""

import io
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, BinaryIO

import indexed_bzip2
import py7zr
import pyarrow as pa
from isal.isal_zlib import crc32
from py7zr.properties import CompressionMethod

from stackcorpus.archives.dumps import lzma2
from stackcorpus.archives.dumps.members import Chunk, Member
from stackcorpus.archives.dumps.parallel import THREADS
from stackcorpus.archives.dumps.xml_rows import DumpError
from stackcorpus.storage import Place

_CHUNK_BYTES = 4 * 2**20  # Large enough that `files` need not join chunks.
_NO_BLOCK = -1  # An empty file has none.


@contextmanager
def _opened(location: str) -> Iterator[tuple[pa.NativeFile, Any]]:
    with Place(location).open() as file:
        try:
            with py7zr.SevenZipFile(io.BufferedReader(file)) as archive:
                yield file, archive
        except py7zr.PasswordRequired as error:
            raise DumpError("has a password, which no dump has") from error
        except Exception as error:  # Each codec has errors of its own.
            raise DumpError(f"is cut off or damaged, or no 7z archive ({type(error).__name__})") from error


def members(location: str) -> list[Member]:
    """The list stands at the end of the archive, so a cut-off one fails here."""
    with _opened(location) as (_, archive):
        return _members(archive)


def _members(archive: Any) -> list[Member]:
    streams = archive.header.main_streams
    blocks = {id(block): number for number, block in enumerate(streams.unpackinfo.folders if streams else [])}
    return [
        Member(file.filename, file.uncompressed, file.crc32, blocks.get(id(file.folder), _NO_BLOCK))
        for file in archive.files
    ]


def unpack(location: str, names: Collection[str]) -> Generator[Chunk, None, None]:
    """The bytes of some members of one block, in its order. What follows the last of them is not decoded."""
    with _opened(location) as (file, archive):
        listed = _members(archive)
        last = max(number for number, member in enumerate(listed) if member.name in names)
        needed = [member for member in listed[: last + 1] if member.block == listed[last].block]
        with closing(_decode(file, archive, needed[0].block, sum(m.size for m in needed))) as chunks:
            yield from (chunk for chunk in _split(chunks, needed) if chunk[0] in names)


def _split(chunks: Iterator[bytes], members: list[Member]) -> Iterator[Chunk]:
    rest = b""
    for member in members:
        yield member.name, b""  # So that an empty member is seen too.
        left, crc = member.size, 0
        while left:
            if not rest and not (rest := next(filter(None, chunks), b"")):
                raise EOFError
            data, rest = rest[:left], rest[left:]
            left, crc = left - len(data), crc32(data, crc)
            if not left and member.crc not in (None, crc):
                raise py7zr.exceptions.CrcError(crc, member.crc, member.name)
            yield member.name, data


def _decode(file: pa.NativeFile, archive: Any, number: int, size: int) -> Generator[bytes, None, None]:
    streams = archive.header.main_streams
    block, packed = streams.unpackinfo.folders[number], streams.packinfo
    first = sum(len(earlier.packed_indices) for earlier in streams.unpackinfo.folders[:number])
    start = archive.afterheader + packed.packpos + sum(packed.packsizes[:first])
    stream = io.BufferedReader(_Window(file, start, packed.packsizes[first]), _CHUNK_BYTES)
    match [coder["method"] for coder in block.coders]:
        case [CompressionMethod.LZMA2]:
            yield from lzma2.decode(stream, block.coders[0]["properties"], size)
        case [CompressionMethod.MISC_BZIP2]:
            with indexed_bzip2.open(stream, parallelization=THREADS) as decoder:
                yield from iter(partial(decoder.read, _CHUNK_BYTES), b"")
        case _:
            yield from _decode_by_py7zr(stream, block.get_decompressor(packed.packsizes[first]), size)


def _decode_by_py7zr(stream: BinaryIO, decoder: Any, size: int) -> Iterator[bytes]:
    while size > 0:
        read_before = stream.tell()
        data = bytes(decoder.decompress(stream, min(size, _CHUNK_BYTES)))
        if not data and stream.tell() == read_before:
            return
        size -= len(data)
        yield data


class _Window(io.RawIOBase):
    """A range of a file, as a file."""

    def __init__(self, file: pa.NativeFile, start: int, size: int) -> None:
        self._file, self._start, self._size, self._at = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), self._size - self._at)
        data = self._file.read_at(count, self._start + self._at) if count > 0 else b""
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
