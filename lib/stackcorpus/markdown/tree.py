"""Parses a body within the limits, and repairs its tree before anything reads it."""

import re
import threading
from html import unescape
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from stackcorpus.errors import StackcorpusError
from stackcorpus.markdown.formulas import FormulaFinder
from stackcorpus.markdown.links import absolute, innermost_target
from stackcorpus.network.nesting import nests_deeper_than

MAX_LENGTH = 1_000_000
MAX_DEPTH = 500
EMBEDS = frozenset({"iframe", "video", "audio", "embed"})

_BYTES_IN_A_DOCUMENT = 50_000
_CARRIAGE_RETURN = re.compile(r"&#(?:0*13(?![0-9])|[xX]0*[dD](?![0-9a-fA-F]));?")
_NESTED_TARGET = re.compile(r"%5[dD]\(")
_NEEDS_PARSER = re.compile(r"[&\0\r\ufeff\ud800-\udfff](?<!&(?=amp;|lt;|gt;|quot;|#39;))")


class BodyRefusedError(StackcorpusError):
    """A body is past a limit."""

    reason: str


class BodyTooLargeError(BodyRefusedError):
    reason = "too-large"

    def __init__(self) -> None:
        super().__init__(
            f"The body is too large: the limit is {MAX_LENGTH:,} characters. Convert one post at a time."
        )


class BodyTooDeepError(BodyRefusedError):
    reason = "too-deep"

    def __init__(self) -> None:
        super().__init__(
            f"The body is nested too deeply: the limit is {MAX_DEPTH} elements. Look for unclosed tags."
        )


class _SharedDocument(threading.local):
    """Setting up a document takes longer than parsing a post, so one serves many bodies in turn."""

    tree: LexborHTMLParser
    room = 0  # The nodes of earlier bodies are freed only with the document.

    def holding(self, html: str) -> LexborHTMLParser:
        if self.room <= 0:
            self.tree, self.room = LexborHTMLParser("<body>"), _BYTES_IN_A_DOCUMENT
        self.room -= len(html) + 1
        body_of(self.tree).inner_html = html if html.isascii() else html.encode(errors="ignore").decode()
        return self.tree


_document = _SharedDocument()


def parse_body(html: str, formulas: FormulaFinder | None) -> LexborHTMLParser:
    """The tree holds this body until the thread's next call."""
    if len(html) > MAX_LENGTH:
        raise BodyTooLargeError
    has_many_tags = len(html) > 10 * MAX_DEPTH and html.count("<") > 4 * MAX_DEPTH
    if has_many_tags and nests_deeper_than(2 * MAX_DEPTH, html):
        raise BodyTooDeepError
    # One character is found far faster than two, so it is looked for first.
    if "#" in html and "&#" in html:
        html = _CARRIAGE_RETURN.sub("\r", html)  # The parser turns only the raw character into a newline.
    # Markdown cannot put two code spans side by side, so they are joined.
    tree = _document.holding(html.removeprefix("\ufeff").replace("</code><code>", ""))
    if ("]" in html and "](" in html) or ("%" in html and _NESTED_TARGET.search(html)):
        _repair_nested_links(tree)
    if tree.tags("br"):
        if tree.tags("pre") or "class" in html.lower():  # A selector costs as much as the parse.
            for line_break in tree.css("pre br, .math-container br"):
                line_break.replace_with("\n")
        if formulas and ("$$" in html or "\\begin{" in html):
            _repair_breaks_in_display_formulas(tree, formulas)
    return tree


def bare_text(html: str) -> str | None:
    """The text of a body with no tag and only everyday entities, which spares most comments a tree."""
    if "<" in html or len(html) > MAX_LENGTH or _NEEDS_PARSER.search(html):
        return None
    return unescape(html)


def body_of(tree: LexborHTMLParser) -> LexborNode:
    body = tree.body
    assert body is not None, "parse_body opens the body itself"
    return body


def is_math_container(node: LexborNode) -> bool:
    return "math-container" in (node.attributes.get("class") or "")


def embedded_address(node: LexborNode) -> str | None:
    """Where a player takes its video or sound from, if that is on the web."""
    source = node.css_first("[src]")  # The node itself, or a <source> in it.
    address = absolute((source.attributes["src"] or "").strip(), None) if source else ""
    return address if address.startswith(("https://", "http://")) else None


def _repair_nested_links(tree: LexborHTMLParser) -> None:
    for tag, attribute in (("a", "href"), ("img", "src")):
        for node in tree.tags(tag):
            if target := node.attributes.get(attribute):
                node.attrs[attribute] = innermost_target(target)


def _repair_breaks_in_display_formulas(tree: LexborHTMLParser, formulas: FormulaFinder) -> None:
    """MathJax reads across `<br>`, so a formula that holds one must become one text node."""
    parents = {parent.mem_id: parent for node in tree.tags("br") if (parent := node.parent)}
    for parent in parents.values():
        children = list(parent.iter(include_text=True))
        texts = [child.text_content or ("\n" if child.tag == "br" else "\0") for child in children]
        text = "".join(texts)
        inside = bytearray(len(text) + 1)
        for start, end in formulas.spans(text):
            if text.startswith(("$$", "\\begin"), start) and "\0" not in text[start:end]:
                inside[start:end] = b"\1" * (end - start)
        for child, offset in zip(children, accumulate(map(len, texts), initial=0), strict=False):
            if inside[offset] and child.tag == "br":
                child.replace_with("  " if text.startswith("\n", offset + 1) else "  \n")
    tree.merge_text_nodes()
