"""Names an ordinary question page from its head alone, so that only `build` has to parse its posts."""

from itertools import islice

from stackcorpus.network.urls import question_url, target_of
from stackcorpus.pages import Identity
from stackcorpus.pages.document import Document
from stackcorpus.pages.notices import WORDS_OF_A_MOVE
from stackcorpus.pages.values import attribute

# A pager, a deleted post, or a notice from before 2020. Any of them needs the parser.
_SIGNS_OF_MORE = (b"pager-answers", b"deleted-answer", b"question-status")


def plain_question(document: Document, url: str | None) -> Identity | None:
    """None unless the page is surely the only page of a question that is still there."""
    own = target_of(attribute(document.head.css_first("link[rel=canonical]"), "href"))
    if own is None or (own.kind, own.page) != ("question", 1) or "page=" in (url or ""):
        return None
    shows_it = document.mentions(b'id="question"') and document.mentions(b'data-questionid="%d"' % own.id)
    if not shows_it or any(map(document.mentions, _SIGNS_OF_MORE)):
        return None
    statuses = (*document.between(b"<aside", b"</aside>"), *islice(document.between(b"<h1", b"</h1>"), 1))
    if any(WORDS_OF_A_MOVE.search(status.lower()) for status in statuses):
        return None
    return Identity(
        kind="question",
        site=own.site,
        url=question_url(own.site, own.id),
        question_id=own.id,
        captured_at=document.captured_at,
    )
