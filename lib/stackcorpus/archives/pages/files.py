"""Turns a saved page, a WARC response or a question from the API into a row of `raw_pages`."""

import bz2
import hashlib
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any, cast

import pyarrow as pa
from isal import igzip, isal_zlib

from stackcorpus.archives.pages.plain import plain_question
from stackcorpus.archives.pages.tombstones import question_not_found, why_gone
from stackcorpus.captures import Capture, compress_page
from stackcorpus.network.urls import question_url, target_of
from stackcorpus.pages import Identity, PageError, read_api_question
from stackcorpus.pages.api import api_question_in
from stackcorpus.pages.document import MAX_SIZE, Document
from stackcorpus.pages.identity import read_identity
from stackcorpus.storage import Place

UNPACKING_ERRORS: tuple[type[Exception], ...] = (
    EOFError,
    OSError,
    lzma.LZMAError,
    cast(Any, isal_zlib.error),
)
_USUAL_PAGE_BYTES = 2**20
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
}


@dataclass
class Found:
    """A file or a response, before anything has looked at its markup."""

    where: str
    served: bytes = b""
    url: str | None = None
    status: int = 200
    captured_at: datetime | None = None
    problem: str | None = None
    is_from_api: bool = False  # Then `served` is one question, as JSON.

    @property
    def capture_id(self) -> str:
        """The same wherever the file lies, which is how a second import knows it."""
        about = (self.url, self.status, str(self.captured_at), self.problem)
        # Empty or unreadable files would all get one id, and then only one of them would be reported.
        digest = hashlib.sha256(
            ascii((*about, self.where if self.problem or not self.served else "")).encode()
        )
        digest.update(self.served)
        return digest.hexdigest()[:32]


@contextmanager
def opened(location: str) -> Iterator[io.BufferedReader]:
    """Goes by the first bytes: a browser that downloads a .gz often unpacks it and keeps the name."""
    with io.BufferedReader(Place(location).open(), 2**16) as file:
        unpack = next((unpack for mark, unpack in _UNPACKERS.items() if file.peek().startswith(mark)), None)
        yield unpack(file) if unpack else file


def read_page_file(location: str) -> Found:
    try:
        with opened(location) as file:
            return Found(location, read_page(file))
    except UNPACKING_ERRORS as error:
        return Found(location, problem=problem_of(error))


def read_page(stream: IO[bytes]) -> bytes:
    """All of it, or enough for the parser to refuse it. One large read would allocate that much each time."""
    page = b""
    while more := stream.read(min(max(len(page), _USUAL_PAGE_BYTES), MAX_SIZE + 1 - len(page))):
        page += more
    return page


def problem_of(error: Exception) -> str:
    return f"unreadable-file: it is cut off or damaged, or cannot be opened ({type(error).__name__})"


def capture_of(found: Found) -> Capture:
    capture = Capture(origin="import", capture_id=found.capture_id, fetched_at=found.captured_at)
    target = target_of(found.url or "")
    problem = found.problem
    if problem is None:
        try:
            if found.is_from_api:
                return capture | _api_question(found)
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
    if found.status == 200 and (plain := plain_question(document, found.url)):
        return _stored(found, plain)
    try:
        page = read_identity(document, found.url)
    except PageError as error:
        if error.reason == "not-found" and (target := question_not_found(document, found.url)):
            return _about(target.site, target.id) | Capture(outcome="missing", problem=str(error))
        raise
    if page.question_id and (problem := why_gone(document, page, page.question_id)):
        return _tombstone(page.site, page.question_id, problem)
    if found.status != 200:
        raise PageError("error-page", "the page came with an error's status")
    return _stored(found, page)


def _api_question(found: Found) -> Capture:
    if (item := api_question_in(found.served)) is None:
        raise PageError("unsupported-markup", "the JSON is no question from the API")
    if "body" not in item:
        raise PageError("no-body", "the API's reply has no `body`; ask with a filter that includes it")
    if "link" not in item and not found.url:
        raise PageError("unknown-address", "the API's question has no `link`; name its site with --site")
    page = read_api_question(item, found.url)
    if not any(post.user_id or post.author_name for post in page.posts):
        raise PageError(
            "missing-field", "the API's reply names no authors; ask with a filter that has `owner`"
        )
    if page.moved and page.question_id:
        return _tombstone(page.site, page.question_id, f"{page.moved.kind}: the API says that it has moved")
    return _stored(found, page)


def _stored(found: Found, page: Identity) -> Capture:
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


def _tombstone(site: str, question_id: int, problem: str) -> Capture:
    return _about(site, question_id) | Capture(outcome="gone", verdict="gone", problem=problem)


def _about(site: str, question_id: int) -> Capture:
    url = question_url(site, question_id)
    return Capture(url=url, site=site, kind="question", question_id=question_id, page_number=1)


def error_page(status: int) -> str:
    return f"error-page: the site answered with status {status}"
