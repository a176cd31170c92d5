"""The two entry points. Both take a page's HTML, or the JSON of one question from the API."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from stackcorpus.pages import listing, thread
from stackcorpus.pages.api import api_question_in, identify_api_question, read_api_question
from stackcorpus.pages.body import restore_page
from stackcorpus.pages.comments import read_classic
from stackcorpus.pages.document import Document
from stackcorpus.pages.failures import cut_off
from stackcorpus.pages.identity import read_identity
from stackcorpus.pages.model import Identity, Page, PageError
from stackcorpus.pages.pager import last_page


def identify(html: str | bytes, url: str | None = None) -> Identity:
    """What the page is, without reading its posts. It may succeed where `parse_page` does not."""
    with _only_page_errors():
        if item := api_question_in(html):
            return identify_api_question(item, url)
        return read_identity(Document(html), url)


def parse_page(html: str | bytes, url: str | None = None) -> Page:
    """Read a whole page, or raise `PageError`. What the page says about itself wins over `url`."""
    with _only_page_errors():
        if item := api_question_in(html):
            return read_api_question(item, url)
        document = Document(html)
        page = Page(**asdict(read_identity(document, url)))
        if _is_cut_off(document, page):
            raise cut_off()
        document.require_sound_encoding()
        _read(document, page)
        return page


def _is_cut_off(document: Document, page: Page) -> bool:
    if page.kind == "comments":  # A fragment, with no end but that of its last item.
        return not document.source.rstrip().lower().endswith(("</li>", "</ul>", "</body>", "</html>"))
    return document.is_cut_off


def _read(document: Document, page: Page) -> None:
    if page.kind == "listing":
        listing.read_listing(document, page)
    else:
        restore_page(document)
        if page.post_id is not None and document.tree.body:
            page.posts = read_classic(document.tree.body, page.post_id)
            return
        thread.read_thread(document, page)
    pager = document.find(listing.PAGER if page.kind == "listing" else thread.PAGER)
    page.page_count = last_page(pager, page.page_number)
    page.has_next_page = page.page_count > page.page_number


@contextmanager
def _only_page_errors() -> Iterator[None]:
    """One page, however odd, must never stop a job."""
    try:
        yield
    except PageError:
        raise
    except Exception as error:
        raise PageError("unsupported-markup", f"reading it failed with {type(error).__name__}") from error
