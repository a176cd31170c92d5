"""Streams the members of a .zip archive."""

import io
import zipfile
import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from functools import partial

from stackcorpus.archives.dumps.members import Chunk, Member
from stackcorpus.archives.dumps.xml_rows import DumpError
from stackcorpus.storage import Place


@contextmanager
def _opened(location: str) -> Iterator[zipfile.ZipFile]:
    try:
        with Place(location).open() as file, zipfile.ZipFile(io.BufferedReader(file)) as archive:
            yield archive
    except RuntimeError as error:
        raise DumpError("has a password, or a compression method that only its maker reads") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DumpError("is cut off or damaged, or no zip archive") from error


def members(location: str) -> list[Member]:
    with _opened(location) as archive:
        files = enumerate(archive.infolist())
        return [Member(file.filename, file.file_size, file.CRC, block) for block, file in files]


def unpack(location: str, names: Collection[str]) -> Generator[Chunk, None, None]:
    with _opened(location) as archive:
        for name in names:
            yield name, b""  # So that an empty member is seen too.
            with archive.open(name) as member:
                yield from ((name, data) for data in iter(partial(member.read, 2**21), b""))
