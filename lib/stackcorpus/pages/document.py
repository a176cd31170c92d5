"""From bytes to the two parts of a page that matter: its head, and its main column."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from selectolax.lexbor import LexborHTMLParser, LexborNode
from stringzilla import contains, find  # Four times as fast as the methods of `bytes`.

from stackcorpus.network.nesting import nests_deeper_than
from stackcorpus.pages.controls import without_controls
from stackcorpus.pages.model import PageError
from stackcorpus.pages.values import time_of_epoch

MAX_SIZE = 32 * 2**20
MAX_DEPTH = 5000
_DECLARATION_SIZE = 1024  # How far the HTML standard looks for an encoding.

# A post cannot contain these marks: HTML escapes its `<`, and JSON escapes its `"`.
_CONTENT_START = b'<div id="question-header"'
_CONTENT_END = b'<div id="sidebar"'
_FACTS_IN_SIDEBAR = (b'id="qinfo"', b'class="label-key"')

# MathJax puts this <div> inside a paragraph, which a parser reading the saved page would close there.
_TYPESET_BLOCK = re.compile(rb"<div [^<>]*MathJax(?:_SVG)?_Display(?:(?!</?div).)*+</div>", re.DOTALL)
# What str() makes of bytes: it starts with b', and has a backslash and an n between the head's tags.
_AS_LITERAL = re.compile(
    rb"""\A\s*b?['"](?:\\\w+|\s)*+<|>\s*+(?:\\r)?\\n(?:\\[rnt]|\s)*+<(?:html|head|title|meta|link)\b""", re.I
)
_SERVER_TIME = re.compile(rb'"serverTime":\s*([0-9]{10})\b')
_LAST_TAGS = re.compile(rb"</(?:html|body|footer)\s*>", re.IGNORECASE)
_END_MARK = "end-of-input"
_ONE_NAME = re.compile(r"[.#][\w-]+")  # A selector of one class or id.


class Document:
    def __init__(self, html: str | bytes) -> None:
        if len(html) > MAX_SIZE:
            raise PageError("too-large", f"the page is larger than {MAX_SIZE >> 20} MB")
        utf8 = html.encode(errors="ignore") if isinstance(html, str) else _as_utf8(html)
        self._utf8 = utf8.removeprefix(BOM_UTF8)
        if b"<" not in self._utf8 and not self.source.strip():
            raise PageError("empty", "the page has no content")
        if _AS_LITERAL.search(self._utf8, 0, _DECLARATION_SIZE):
            raise PageError("altered", "the page was saved as Python's str() of its bytes; write the bytes")

        # Menus, the sidebar and the footer are a third of a page, so they are never parsed.
        self._start = max(find(self._utf8, _CONTENT_START), 0)
        self._end = find(self._utf8, _CONTENT_END, self._start) if self._start else -1
        if self._end < 0 or any(contains(self._utf8, mark, self._end) for mark in _FACTS_IN_SIDEBAR):
            self._start, self._end = 0, len(self._utf8)
        self._content = without_controls(self._utf8[self._start : self._end]) if self._start else self._utf8
        self.mentions_mathjax = self.mentions(b"MathJax")
        if self.mentions_mathjax and b"_Display" in self._content:
            self._content = _TYPESET_BLOCK.sub(b'<span class="MathJax"></span>', self._content)
        self._found: dict[str, LexborNode | None] = {}

    @cached_property
    def source(self) -> str:
        return self._utf8.decode(errors="replace")

    @cached_property
    def tree(self) -> LexborHTMLParser:
        return _parse(self._content + (b"" if self._start else f"<{_END_MARK}></{_END_MARK}>".encode()))

    @cached_property
    def head(self) -> LexborHTMLParser:
        end = find(self._utf8, b"</head>", 0, self._start)
        return _parse(self._utf8[: end if end >= 0 else self._start]) if self._start else self.tree

    def mentions(self, word: bytes) -> bool:
        """Many times quicker than a selector that finds nothing."""
        return bool(contains(self._content, word))

    def between(self, start: bytes, end: bytes) -> Iterator[str]:
        """What stands between each `start` and the next `end`, without parsing."""
        last = 0
        while (first := find(self._content, start, last)) >= 0 and (
            last := find(self._content, end, first)
        ) >= 0:
            yield self._content[first:last].decode(errors="replace")

    def find(self, selector: str) -> LexborNode | None:
        """A part of the page's frame. Each is looked for once, since a miss walks the whole tree."""
        if selector not in self._found:
            is_absent = _ONE_NAME.fullmatch(selector) and not self.mentions(selector[1:].encode())
            self._found[selector] = None if is_absent else self.tree.css_first(selector)
        return self._found[selector]

    @property
    def captured_at(self) -> str | None:
        # Search only above the posts, since a post may quote the site's scripts.
        end = self._start or self._utf8.find(b"question-header")
        found = _SERVER_TIME.search(self._utf8, 0, end if end >= 0 else len(self._utf8))
        return time_of_epoch(int(found[1])) if found else None

    @property
    def is_cut_off(self) -> bool:
        if self._start:
            return b"</html>" not in self._utf8[-64:] and not _LAST_TAGS.search(self._utf8, self._end)
        # A comment's JSON may quote `</html>`, so the main column must have closed as well.
        still_open = self.find(_END_MARK) is None or self.find(f"#mainbar {_END_MARK}") is not None
        return still_open or not _LAST_TAGS.search(self._utf8)

    def require_sound_encoding(self) -> None:
        try:
            self._content.decode()
        except UnicodeError:
            raise PageError("bad-encoding", "the page has another encoding; save it as UTF-8") from None


def _as_utf8(html: bytes) -> bytes:
    """Decode by the BOM or the <meta> charset. Trying the start first spares UTF-8 pages a copy."""
    sample = html[:_DECLARATION_SIZE] + "é".encode()
    return html if _transcoded(sample) == sample else _transcoded(html)


def _transcoded(html: bytes) -> bytes:
    return LexborHTMLParser(html, is_fragment=True, fragment_tag="plaintext", encoding=True).raw_html


def _parse(html: bytes) -> LexborHTMLParser:
    has_many_tags = np.count_nonzero(np.frombuffer(html, np.uint8) == ord("<")) > 4 * MAX_DEPTH
    if has_many_tags and nests_deeper_than(MAX_DEPTH, html.decode(errors="replace")):
        raise PageError("too-large", f"elements nest more than {MAX_DEPTH} deep")
    return LexborHTMLParser(html)
