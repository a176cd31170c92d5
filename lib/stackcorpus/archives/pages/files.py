"""Saved pages and WARC responses as rows of `raw_pages`. It knows nothing of Spark."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO

from stackcorpus.archives.pages.tombstones import question_not_found, why_gone
from stackcorpus.captures import Capture, compress_page
from stackcorpus.network.urls import question_url, target_of
from stackcorpus.pages import PageError
from stackcorpus.pages.document import MAX_SIZE, Document
from stackcorpus.pages.identity import read_identity
from stackcorpus.storage import Place

GZIP_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile)
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass
class Found:
    """A file or a response, before anything has looked at its markup."""

    where: str
    served: bytes = b""
    url: str | None = None
    status: int = 200
    captured_at: datetime | None = None
    problem: str | None = None

    @property
    def capture_id(self) -> str:
        """The same wherever the file lies, which is how a second import knows it."""
        about = (self.url, self.status, str(self.captured_at), self.problem)
        # Files that have nothing to tell them apart are still each to be named.
        digest = hashlib.sha256(
            ascii((*about, self.where if self.problem or not self.served else "")).encode()
        )
        digest.update(self.served)
        return digest.hexdigest()[:32]


@contextmanager
def opened(location: str) -> Iterator[BinaryIO | gzip.GzipFile]:
    """Goes by the first bytes: a browser that downloads a .gz often unpacks it and keeps the name."""
    with io.BufferedReader(Place(location).open(), 2**16) as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file


def read_page_file(location: str) -> Found:
    try:
        with opened(location) as file:
            return Found(location, b"".join(_up_to_limit(file)))
    except GZIP_ERRORS:
        return Found(location, problem="broken-gzip: the file is cut off or damaged")
    except OSError as error:
        return Found(location, problem=f"unreadable-file: {type(error).__name__} while reading it")


def _up_to_limit(file: BinaryIO | gzip.GzipFile) -> Iterator[bytes]:
    """A little more than a page may have, so that the parser refuses it."""
    size = 0
    while size <= MAX_SIZE and (block := file.read(2**19)):
        size += len(block)
        yield block


def capture_of(found: Found) -> Capture:
    capture = Capture(origin="import", capture_id=found.capture_id, fetched_at=found.captured_at)
    target = target_of(found.url or "")
    problem = found.problem
    if problem is None:
        try:
            document = Document(found.served)
            stated_time = datetime.fromisoformat(time) if (time := document.captured_at) else None
            return capture | _page(found, document) | Capture(fetched_at=found.captured_at or stated_time)
        except PageError as error:
            problem = str(error) if found.status == 200 else error_page(found.status)
        except Exception as error:  # One page must never stop the job.
            problem = f"unsupported-markup: reading it failed with {type(error).__name__}"
    return capture | Capture(
        url=found.where, site=target.site if target else None, outcome="unreadable", problem=problem
    )


def _page(found: Found, document: Document) -> Capture:
    try:
        page = read_identity(document, found.url)
    except PageError as error:
        if error.reason == "not-found" and (target := question_not_found(document, found.url)):
            return _about(target.site, target.id) | Capture(outcome="missing", problem=str(error))
        raise
    if page.question_id and (problem := why_gone(document, page)):
        return _about(page.site, page.question_id) | Capture(outcome="gone", verdict="gone", problem=problem)
    if found.status != 200:
        raise PageError("error-page", "the page came with an error's status")
    return Capture(
        url=page.url,
        site=page.site,
        kind=page.kind,
        question_id=page.question_id,
        post_id=page.post_id,
        page_number=page.page_number,
        outcome="ok",
        sha256=hashlib.sha256(found.served).hexdigest(),
        body=compress_page(found.served),
    )


def _about(site: str, question_id: int) -> Capture:
    url = question_url(site, question_id)
    return Capture(url=url, site=site, kind="question", question_id=question_id, page_number=1)


def error_page(status: int) -> str:
    return f"error-page: the site answered with status {status}"
