"""Streams the members of a .7z archive, with nothing unpacked to disk."""

import io
from collections.abc import Collection, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from threading import Event

import py7zr
from py7zr.io import NullIO, WriterFactory

from stackcorpus.archives.dumps.members import Chunk, Member
from stackcorpus.archives.dumps.xml_rows import DumpError
from stackcorpus.storage import Place

_QUEUED_CHUNKS = 2


@contextmanager
def _opened(location: str) -> Iterator[py7zr.SevenZipFile]:
    with Place(location).open() as file:
        try:
            with py7zr.SevenZipFile(io.BufferedReader(file)) as archive:
                yield archive
        except py7zr.PasswordRequired as error:
            raise DumpError("has a password, which no dump has") from error
        except Exception as error:  # Each codec has errors of its own.
            raise DumpError(f"is cut off or damaged, or no 7z archive ({type(error).__name__})") from error


def members(location: str) -> list[Member]:
    """The list stands at the end of the archive, so a cut-off one fails here."""
    with _opened(location) as archive:
        return [Member(file.filename, file.uncompressed, file.crc32, 0) for file in archive.list()]


class _Pipe(NullIO, WriterFactory):
    """py7zr pushes what it unpacks. This hands it to a reader that pulls."""

    def __init__(self) -> None:
        self.chunks: Queue[Chunk | None] = Queue(_QUEUED_CHUNKS)
        self.abandoned = Event()
        self._member = ""

    def create(self, filename: str) -> "_Pipe":
        self._member = filename
        self.write(b"")  # So that an empty member is seen too.
        return self

    def write(self, data: bytes | bytearray) -> int:
        if self.abandoned.is_set():
            raise InterruptedError
        self.chunks.put((self._member, bytes(data)))
        return len(data)


def unpack(location: str, names: Collection[str]) -> Generator[Chunk, None, None]:
    """The members' bytes in the archive's order. Unpacking runs beside the reader, on a thread."""
    pipe = _Pipe()

    def fill() -> None:
        try:
            with _opened(location) as archive:
                archive.extract(targets=list(names), factory=pipe)
        finally:
            pipe.chunks.put(None)

    with ThreadPoolExecutor(1) as pool:
        filling = pool.submit(fill)
        try:
            yield from iter(pipe.chunks.get, None)
            filling.result()
        finally:
            pipe.abandoned.set()
            while not filling.done():
                with suppress(Empty):
                    pipe.chunks.get(timeout=0.01)
