"""The responses of a WARC file that threads are made of. Everything else in it is passed over."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import zstandard
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParser

from stackcorpus.archives.pages.files import UNPACKING_ERRORS, Found, error_page, opened, read_page
from stackcorpus.archives.pages.tombstones import question_at
from stackcorpus.errors import StackcorpusError
from stackcorpus.network.urls import target_of

_NOT_FOUND = (404, 410)
_DECODED_BY_WARCIO = ("", "identity", "gzip", "x-gzip", "deflate", "br")


def read_warc(location: str, only: Collection[int] | None = None) -> Iterator[tuple[int, Found]]:
    """Each response with the number of its record. Without `only`, the file is checked to its end."""
    last = max(only or (), default=None)
    try:
        with opened(location) as file:
            records = WARCIterator(_Strict(file), no_record_parse=True)
            number = -1
            for number, record in enumerate(records):
                found = _response(record, location) if only is None or number in only else None
                _require_whole(record)
                if found:
                    yield number, found
                if number == last:
                    return
            if number < 0:
                raise ArchiveLoadFailed("no records")
    except ArchiveLoadFailed as error:
        raise StackcorpusError(
            f"{location} is cut off or damaged, or no WARC file. Download it again. No page was imported."
        ) from error
    except OSError as error:
        raise StackcorpusError(f"{location} cannot be read: {error}") from error


class _Strict:
    """warcio takes an EOFError, which is how gzip reports a cut-off file, for a clean end."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def tell(self) -> int:
        return int(self._file.tell())

    def read(self, size: int = -1) -> bytes:
        try:
            return bytes(self._file.read(size))
        except UNPACKING_ERRORS as error:
            raise ArchiveLoadFailed("damaged") from error


def _require_whole(record: Any) -> None:
    while record.raw_stream.read(2**16):
        pass
    if not record.rec_headers.get_header("Content-Length") or record.raw_stream.limit:
        raise ArchiveLoadFailed("cut off")


def _response(record: Any, location: str) -> Found | None:
    url = record.rec_headers.get_header("WARC-Target-URI", "")
    target = target_of(url)
    if record.rec_type not in ("response", "resource") or target is None or target.kind == "user":
        return None
    status = _status(record) if record.rec_type == "response" else 200
    # A redirect leads to another record, and only a 404 at its own address is about a question.
    if status // 100 in (1, 3) or (status in _NOT_FOUND and not question_at(url)):
        return None
    found = Found(f"{url} in {location}", url=url, status=status, captured_at=_time(record))
    if status == 200 or status in _NOT_FOUND:
        found.served, found.problem = _content(record)
    else:
        found.problem = error_page(status)
    return found


def _status(record: Any) -> int:
    """Reads the headers, past any interim response such as 103 Early Hints."""
    status = 200
    with suppress(EOFError):
        while not record.http_headers or 100 <= status < 200:
            record.http_headers = StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
            code = record.http_headers.get_statuscode()
            status = int(code) if code.isdecimal() else 0
    return status


def _content(record: Any) -> tuple[bytes, str | None]:
    """Without its encoding, or the problem. Some archives decode a response and keep the header."""
    served = read_page(record.content_stream())
    encoding = record.http_headers.get_header("Content-Encoding", "").lower() if record.http_headers else ""
    if encoding in _DECODED_BY_WARCIO or served.lstrip(BOM_UTF8 + b" \t\r\n").startswith(b"<"):
        return served, None
    if encoding != "zstd":
        return b"", f"unknown-encoding: the response has the Content-Encoding {encoding[:40]!a}"
    try:
        with zstandard.ZstdDecompressor().stream_reader(served, read_across_frames=True) as reader:
            return read_page(reader), None
    except zstandard.ZstdError:
        return b"", "broken-compression: the response is damaged"


def _time(record: Any) -> datetime | None:
    try:
        time = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", ""))
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC)
