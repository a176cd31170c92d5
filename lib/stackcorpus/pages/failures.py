"""Names what was served in place of content. Asked only about pages that hold no posts and no listing."""

import re

from stackcorpus.pages.document import Document
from stackcorpus.pages.model import PageError, Reason
from stackcorpus.pages.values import attribute, text

_HEADLINES: tuple[tuple[Reason, str, str], ...] = (
    (
        "challenge",
        r"just a moment|attention required|human verification|access denied",
        "the site asked for proof of a human visitor",
    ),
    ("rate-limited", r"too many requests|rate limited", "the site refused because of too many requests"),
    ("maintenance", r"offline for maintenance|^maintenance\b", "the site was offline for maintenance"),
    (
        "not-found",
        r"page not found|404 not found|página não encontrada|página no encontrada"
        r"|страница не найдена|ページが見つかりません",
        "the site says that there is no such page",
    ),
    (
        "error-page",
        r"^error(?:$| [-|0-9])|server error|something bad happened|^forbidden|bad gateway|service unavailable"
        r"|gateway time-?out|(?:^|\| )[45][0-9]{2}\b",
        "the server sent an error in place of the page",
    ),
)
_QUESTION = "link[rel=canonical][href*='/questions/']"
_CHALLENGE_SCRIPT = "_cf_chl_opt"
_NETWORK_MARKUP = re.compile(r'"serverTime"|sstatic\.net|<title>[^<]*Stack (?:Exchange|Overflow)')


def served_instead(document: Document) -> PageError | None:
    if attribute(document.head.root, "itemtype").endswith("/QAPage") or document.head.css_first(_QUESTION):
        return None  # Its title is a question's, and may say anything.
    headlines = [text(node).lower() for node in document.tree.css("title, h1")]
    if any(_CHALLENGE_SCRIPT in node.text() for node in document.tree.css("script")):
        headlines.append("just a moment")
    if len(document.source) < 200:
        headlines.append(document.source.lower())  # A proxy's error is often one bare line.
    for reason, pattern, detail in _HEADLINES:
        if any(re.search(pattern, headline) for headline in headlines):
            if reason == "not-found" and not _NETWORK_MARKUP.search(document.source):
                return PageError("error-page", "a not-found page that is not the site's own")
            return PageError(reason, detail)
    return None


def cut_off() -> PageError:
    return PageError("truncated", "the page stops before its end")


def missing(field: str, post_id: int | None) -> PageError:
    return PageError("missing-field", f"post {post_id} shows no {field}")
