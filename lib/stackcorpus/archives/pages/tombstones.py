"""Whether an imported page says that its question is gone. No post is read for it."""

import re
from urllib.parse import urlsplit

from stackcorpus.model.posts import Post
from stackcorpus.network.urls import Target, target_of
from stackcorpus.pages import Identity, Page, thread
from stackcorpus.pages.document import Document
from stackcorpus.pages.notices import read_status
from stackcorpus.pages.values import attribute, text

# A crawler that follows a broken relative link gets a 404 from below a question that is still there.
_QUESTION_ITSELF = re.compile(r"/(?:questions|q)/[0-9]+(?:/[^/.]*)?/?")
_OWN_ADDRESS = 'meta[property="og:url"], meta[name="og:url"]'


def question_at(url: str) -> Target | None:
    """The question that a 404 at this address is about."""
    target = target_of(url)
    return target if target and target.page == 1 and _QUESTION_ITSELF.fullmatch(urlsplit(url).path) else None


def question_not_found(document: Document, url: str | None) -> Target | None:
    return question_at(url or attribute(document.head.css_first(_OWN_ADDRESS), "content"))


def why_gone(document: Document, identity: Identity, question_id: int) -> str | None:
    if document.find(f"{thread.QUESTION}.deleted-answer"):
        return "not-found: the page shows a deleted question"
    page = Page(kind=identity.kind, site=identity.site, url=identity.url)
    title = text(document.find(thread.HEADING) or document.find("#question-header h1"))
    read_status(document, page, Post("question", question_id, "", None, None, title=title))
    return f"{page.moved.kind}: the page says that the question has moved" if page.moved else None
