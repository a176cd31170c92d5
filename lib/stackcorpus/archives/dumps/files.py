"""A dump's files, and the pieces in which tasks read them."""

import codecs
import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, groupby, repeat
from operator import attrgetter, itemgetter
from types import ModuleType

import pyarrow as pa

from stackcorpus.archives.dumps import seven_zip, zip_file
from stackcorpus.archives.dumps.parallel import read_ahead
from stackcorpus.archives.dumps.rows import LAYOUTS
from stackcorpus.archives.dumps.xml_rows import (
    ROW_START,
    DumpError,
    Rows,
    after_prolog,
    before_end,
    read_rows,
)
from stackcorpus.errors import StackcorpusError
from stackcorpus.model.dump_row import DUMP_TABLES, DumpTable
from stackcorpus.storage import Place

CHUNK_BYTES = 8 * 2**20
_SAMPLE_BYTES = 2**19
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']((?:iso-8859|windows)-[0-9]+)""", re.I)

OnBytes = Callable[[int], None]  # Is told of each further stretch of XML that has been read.


@dataclass(frozen=True)
class TableFile:
    table: DumpTable
    location: str
    size: int  # Unpacked.
    fingerprint: str
    member: str | None = None  # Its name inside the archive at `location`.
    block: int = 0


@dataclass
class Dump:
    site: str
    files: dict[DumpTable, TableFile]
    is_per_table: bool = False  # Each file is an archive of one table, as Stack Overflow's are.

    @property
    def fingerprints(self) -> dict[DumpTable, str]:
        return {table: file.fingerprint for table, file in self.files.items()}


@dataclass(frozen=True)
class Piece:
    """A range of one XML file, or the wanted members of one block of an archive."""

    files: tuple[TableFile, ...]
    start: int = 0
    end: int | None = None

    @property
    def is_packed(self) -> bool:
        return self.files[0].member is not None

    @property
    def size(self) -> int:
        return (self.end or sum(file.size for file in self.files)) - self.start


def table_named(path: str) -> DumpTable | None:
    name = posixpath.basename(path.replace("\\", "/")).lower()  # Windows writes zip files with backslashes.
    return next((table for table in DUMP_TABLES if name == f"{table.lower()}.xml"), None)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except DumpError as error:
        remedy = "Download or unpack it again. No dump was imported."
        raise StackcorpusError(f"{name} {error}. {remedy}") from None
    except OSError as error:
        raise StackcorpusError(f"{name} cannot be read: {error}") from None


def xml_file(location: str, table: DumpTable) -> TableFile:
    """Checks both ends, so that a cut-off file is refused before Spark starts."""
    filesystem, path = Place(location).resolve()
    with _blaming(location), filesystem.open_input_file(path) as file:
        size = file.size()
        head = file.read_at(_SAMPLE_BYTES, 0)
        tail_start = max(size - _SAMPLE_BYTES, 0) & ~3  # On a character's boundary in any encoding.
        tail = file.read_at(size - tail_start, tail_start)
        encoding = _encoding(head)
        opened = after_prolog(b"".join(_as_utf8([head], encoding)), table)
        before_end(b"".join(_as_utf8([tail], encoding)) if size > _SAMPLE_BYTES else opened, table)
    # To hash 100 GB would take as long as to import it, so a large file is known by its ends and its time.
    changed = filesystem.get_file_info(path).mtime_ns if size > 2 * _SAMPLE_BYTES else None
    return TableFile(
        table, location, size, hashlib.sha256(b"%a%b%b" % ((size, changed), head, tail)).hexdigest()
    )


def _reader(location: str) -> ModuleType:
    return zip_file if location.lower().endswith(".zip") else seven_zip


def archive_files(location: str) -> list[TableFile]:
    with _blaming(location):
        return [
            TableFile(table, location, member.size, f"{member.size}-{member.crc}", member.name, member.block)
            for member in _reader(location).members(location)
            if (table := table_named(member.name))
        ]


def sha256_of(location: str) -> str:
    with _blaming(location), Place(location).open() as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def pieces_of(files: Iterable[TableFile], piece_bytes: int) -> Iterator[Piece]:
    place = attrgetter("location", "block")
    for _, group in groupby(sorted(files, key=place), place):
        together = tuple(group)
        if together[0].member:
            yield Piece(together)
        else:
            size = together[0].size
            for start in range(0, size, piece_bytes):
                yield Piece(together, start, min(start + piece_bytes, size))


def read_piece(piece: Piece, on_bytes: OnBytes) -> Generator[tuple[TableFile, Rows], None, None]:
    """Gives each of the piece's files at least once."""
    yield from (_read_archive if piece.is_packed else _read_range)(piece, on_bytes)


def _read_archive(piece: Piece, on_bytes: OnBytes) -> Iterator[tuple[TableFile, Rows]]:
    location, files = piece.files[0].location, {file.member or "": file for file in piece.files}
    with _blaming(location), closing(read_ahead(_reader(location).unpack(location, files))) as unpacked:
        for member, own in groupby(unpacked, itemgetter(0)):
            file, chunks = files[member], _counted(_joined(map(itemgetter(1), own)), on_bytes)
            with _blaming(f"{member} in {location}"):
                head = next(chunks, b"")
                text = _as_utf8(chain([head], chunks), _encoding(head))
                yield from zip(repeat(file), read_rows(text, file.table, LAYOUTS[file.table].attributes))


def _read_range(piece: Piece, on_bytes: OnBytes) -> Iterator[tuple[TableFile, Rows]]:
    (source,) = piece.files
    with _blaming(source.location), Place(source.location).open() as file:
        if file.size() != source.size:
            raise DumpError("changed while it was being read")
        encoding = _encoding(file.read_at(1024, 0))
        start = piece.start and _next_row(file, piece.start, encoding)
        end = _next_row(file, piece.start + piece.size, encoding)
        chunks = (file.read_at(min(CHUNK_BYTES, end - at), at) for at in range(start, end, CHUNK_BYTES))
        names = LAYOUTS[source.table].attributes
        is_last = start < end == source.size
        text = _as_utf8(_counted(chunks, on_bytes), encoding)
        for rows in read_rows(text, source.table, names, is_first=start == 0, is_last=is_last):
            yield source, rows


def _next_row(file: pa.NativeFile, offset: int, encoding: str) -> int:
    """Where the first row at or after an offset starts. Two neighbouring pieces agree on it."""
    mark = ROW_START.decode().encode(encoding)
    width, window = len(mark) // len(ROW_START), 2**16
    for at in range(offset, file.size(), window):
        for found in re.finditer(re.escape(mark), file.read_at(window + len(mark), at)):
            if (at + found.start()) % width == 0:
                return at + found.start()
    return int(file.size())


def _encoding(head: bytes) -> str:
    """A file that was converted to or from UTF-16 often keeps its old declaration, so a declared Unicode
    encoding is ignored, and the first bytes decide."""
    if declared := _DECLARED_ENCODING.match(head):
        try:
            return codecs.lookup(declared[1].decode()).name
        except LookupError as error:
            raise DumpError(f"declares an unknown encoding, {declared[1].decode()}") from error
    family = json.detect_encoding(head).removesuffix("-sig")
    if family in ("utf-16", "utf-32"):
        return family + ("-le" if head.startswith(codecs.BOM_LE) else "-be")
    return family


def _as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """What cannot be decoded stays invalid, so that only its row is quarantined."""
    if encoding == "utf-8":
        return iter(chunks)
    errors = "surrogatepass" if encoding.startswith("utf") else "surrogateescape"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    return (decoder.decode(chunk).encode("utf-8", "surrogatepass") for chunk in chunks)


def _joined(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Joins small chunks, so that the first holds the whole prolog."""
    joined = b""
    for chunk in chunks:
        if len(joined := joined + chunk) >= CHUNK_BYTES // 2:
            yield joined
            joined = b""
    yield joined


def _counted(chunks: Iterable[bytes], on_bytes: OnBytes) -> Iterator[bytes]:
    for chunk in chunks:
        on_bytes(len(chunk))
        yield chunk
