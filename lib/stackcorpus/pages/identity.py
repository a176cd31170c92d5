"""What a page says that it is. The caller's address only fills in what the page leaves out."""

import re
from urllib.parse import parse_qs, quote, unquote, urlencode

from stackcorpus.network.sites import site_of
from stackcorpus.network.urls import comments_url, parts_of, question_url, target_of
from stackcorpus.pages import failures, listing, thread
from stackcorpus.pages.document import Document
from stackcorpus.pages.model import Identity, PageError
from stackcorpus.pages.pager import current_page
from stackcorpus.pages.values import attribute, exact_count, integer

_OWN_ADDRESSES = (
    ("link[rel=canonical]", "href"),
    ('meta[property="og:url"], meta[name="og:url"]', "content"),
)
_BARE_COMMENT = "body > li.comment, body > ul > li.comment"
_COMMENT_LINK = "a.comment-link"
_COMMENT_ANCHOR = re.compile(r"#comment[0-9]+_([0-9]{1,18})$")
_ARCHIVED = re.compile(r"/web/[0-9]{14}[a-z_]*/http")
_PAGE_START = re.compile(r"\s*<(?:!|html|head|li\b)", re.IGNORECASE)
_QUESTION_PATH = re.compile(r"/questions/([0-9]{1,18})\b")


def read_identity(document: Document, url: str | None) -> Identity:
    own = [
        found for part, name in _OWN_ADDRESSES if (found := attribute(document.head.css_first(part), name))
    ]
    if any(_ARCHIVED.search(address) for address in own):
        raise PageError("altered", "a web archive rewrote its links; add id_ after the address's timestamp")
    addresses = [address for address in [*own, url or ""] if site_of(address)]
    if any(address.startswith("http") for address in own) and not any(map(site_of, own)):
        addresses = []  # A site that copies the network's markup.

    if document.find(thread.QUESTION):
        return _thread(document, addresses)
    if document.find(listing.LISTING):
        return _listing(document, addresses)
    if document.find(_BARE_COMMENT):
        return _comments(document, url)
    if failure := failures.served_instead(document):
        raise failure
    if any((target := target_of(address)) and target.kind == "question" for address in own):
        return _thread(document, addresses)
    if _PAGE_START.match(document.source) and document.is_cut_off:
        raise failures.cut_off()
    if any(map(site_of, own)):
        raise PageError("unsupported-markup", "the page is not a question, a listing or a list of comments")
    raise PageError("not-stack-exchange", "the content has none of the network's markup")


def _site(addresses: list[str]) -> str:
    if site := next(map(site_of, addresses), None):
        return site
    raise PageError("unknown-address", "the page does not name a site of the network")


def _thread(document: Document, addresses: list[str]) -> Identity:
    site = _site(addresses)
    targets = [target for target in map(target_of, addresses) if target and target.kind == "question"]
    question_id = integer(attribute(document.find(thread.QUESTION), "data-questionid"))
    if question_id is None:
        link = _QUESTION_PATH.search(attribute(document.find(thread.HEADING), "href"))
        question_id = int(link[1]) if link else targets[0].id if targets else None
    if question_id is None:
        raise PageError("unknown-address", "the page does not name its question")

    number = current_page(document.find(thread.PAGER))
    if number is None:
        # Answers with no pager are the only page, whatever was asked for.
        is_only_page = document.find(thread.ANSWER) and not document.is_cut_off
        asked = [target.page for target in targets if target.id == question_id]
        number = 1 if is_only_page else max(asked, default=1)
    return Identity(
        kind="answers" if number > 1 else "question",
        site=site,
        url=question_url(site, question_id, number),
        question_id=question_id,
        page_number=number or 1,
        captured_at=document.captured_at,
    )


def _listing(document: Document, addresses: list[str]) -> Identity:
    site = _site(addresses)
    pager = document.find(listing.PAGER)
    # The page's own address often lacks the query, which the pager's links always have.
    neighbour = attribute(pager.css_first("a"), "href") if pager else ""
    parts = [parts_of(address) for address in addresses]
    asked = {name.lower(): values[0] for part in parts[::-1] for name, values in parse_qs(part.query).items()}
    shown = asked | {name: values[0] for name, values in parse_qs(neighbour.partition("?")[2]).items()}

    number = current_page(pager) or exact_count(asked.get("page", "")) or 1
    query = {
        "q": shown.get("q"),
        "tab": (shown.get("tab") or shown.get("sort") or listing.selected_tab(document)).lower(),
        "page": number if number > 1 else None,
    }
    path = quote(unquote(parts[0].path.rstrip("/")))
    key = f"https://{site}{path or '/'}?{urlencode({name: value for name, value in query.items() if value})}"
    return Identity(
        kind="listing", site=site, url=key.rstrip("?"), page_number=number, captured_at=document.captured_at
    )


def _comments(document: Document, url: str | None) -> Identity:
    link = attribute(document.find(_COMMENT_LINK), "href")
    anchor, target = _COMMENT_ANCHOR.search(link), target_of(url or "")
    site = site_of(link) or (target.site if target else None)
    post_id = int(anchor[1]) if anchor else target.id if target and target.kind == "comments" else None
    if site is None or post_id is None:
        raise PageError("unknown-address", "a list of comments needs its /posts/<id>/comments address")
    return Identity(kind="comments", site=site, url=comments_url(site, post_id), post_id=post_id)
