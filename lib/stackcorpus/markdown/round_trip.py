"""The check on a sample: the Markdown, rendered again, shows a reader what the source showed."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from stackcorpus.markdown.tree import EMBEDS, body_of, embedded_address
from stackcorpus.markdown.verbatim import shows_code

_SAME_AS = {"b": "strong", "i": "em", "s": "del", "strike": "del", "tt": "code", "samp": "code", "th": "td"}
_STYLES = frozenset(["strong", "em", "del", "code", "sub", "sup", "kbd", "h1", "h2", "h3", "h4", "h5", "h6"])
_BLOCKS = "p div br hr pre blockquote ul ol li dl dt dd table tr td h1 h2 h3 h4 h5 h6"
_ON_A_NEW_LINE = frozenset(_BLOCKS.split())
_LANGUAGE = re.compile(r"\blang(?:uage)?-(?!none\b|default\b)(\S+)")
_ESCAPED_DOLLAR = re.compile(r"(?<!\\)\\+\$")
_WORD = re.compile(r"[^\W_]+")
_MAGIC_LINK = re.compile(r"\[[\w./:#+-]+\](?!\()")
_NOTHING, _BLANK, _NEW_LINE = "", " ", "\n"

Look = tuple[frozenset[str], tuple[str, ...]]  # The styles, and the quotes, items and cells around.


@dataclass
class _Reader:
    """Collects runs of words that look alike, each with the gap before it."""

    site: str
    runs: list[tuple[str, Look, list[str]]] = field(default_factory=list)
    code_blocks: list[LexborNode] = field(default_factory=list)
    gap: str = _NOTHING

    def read(self, parent: LexborNode, styles: frozenset[str], place: tuple[str, ...]) -> None:
        start = parent.attributes.get("start") or ""
        number = int(start) - 1 if start.isdecimal() else 0
        for node in parent.iter(include_text=True):
            tag = _SAME_AS.get(node.tag or "", node.tag or "")
            number += tag in ("li", "td")
            inside = (*place, f"{parent.tag} {number}") if parent.tag == "ol" or tag == "td" else place
            if tag == "-text":
                self.say(node.text_content or "", (styles, inside))
                continue
            if tag in ("-comment", "script", "style"):
                continue
            attributes = node.attributes
            if tag in _ON_A_NEW_LINE:
                self.gap = _NEW_LINE
            if tag in ("ul", "blockquote"):
                inside += ("spoiler" if "spoiler" in (attributes.get("class") or "") else tag,)
            if tag == "pre":
                self.show_code(node, inside)
                for image in node.css("img"):
                    self.show_image(image, styles, inside)
            elif tag == "hr":
                self.show("rule", (frozenset(), inside))
            elif tag == "img":
                self.show_image(node, styles, inside)
            elif tag in EMBEDS and (address := embedded_address(node)):
                self.say(address, (styles | {self.address(address)}, inside))
            elif tag == "a" and (href := attributes.get("href")):
                title = None if "/questions/tagged/" in href else attributes.get("title")
                self.read(node, styles | {self.address(href, title)}, inside)
            else:
                self.read(node, styles | {tag} if tag in _STYLES else styles, inside)
            if tag in _ON_A_NEW_LINE:
                self.gap = _NEW_LINE

    def say(self, text: str, look: Look) -> None:
        if text[:1].isspace():
            self.gap = self.gap or _BLANK
        if words := " ".join(text.split()):
            self.show(words, look)
            self.gap = _BLANK if text[-1].isspace() else _NOTHING

    def show(self, content: str, look: Look) -> None:
        if self.runs and self.runs[-1][1] == look:
            self.runs[-1][2].extend((self.gap, content))
        else:
            self.runs.append((self.gap if self.runs else _NOTHING, look, [content]))
        self.gap = _NOTHING

    def show_code(self, pre: LexborNode, place: tuple[str, ...]) -> None:
        if pre.text().strip("\n"):
            self.code_blocks.append(pre)
            classes = " ".join(node.attributes.get("class") or "" for node in pre.css("pre, code"))
            self.show("code block", (frozenset(("pre", *_LANGUAGE.findall(classes)[:1])), place))
            self.gap = _NEW_LINE

    def show_image(self, image: LexborNode, styles: frozenset[str], place: tuple[str, ...]) -> None:
        source, alt, title = map(image.attributes.get, ("src", "alt", "title"))
        if source:
            self.show(self.address(source, alt, title), (styles - {"code"}, place))

    def address(self, target: str, *labels: str | None) -> str:
        target = target.strip()
        if target.startswith("/"):
            target = ("https:" if target.startswith("//") else f"https://{self.site}") + target
        return " ".join([unquote(target), *" ".join(filter(None, labels)).split()])


def _words(reader: _Reader, has_math: bool) -> list[tuple[str, Look, str]]:
    runs = [(gap, look, "".join(parts)) for gap, look, parts in reader.runs]
    # MathJax shows a dollar sign the same with and without a backslash.
    return [(gap, look, _ESCAPED_DOLLAR.sub("$", text)) for gap, look, text in runs] if has_math else runs


def reads_the_same(source: LexborHTMLParser, rendered: str, site: str, *, has_math: bool) -> bool:
    before, after = _Reader(site), _Reader(site)
    before.read(body_of(source), frozenset(), ())
    after.read(body_of(LexborHTMLParser(f"<body>{rendered}")), frozenset(), ())
    code = [pre.text().strip("\n") for pre in after.code_blocks]
    return _words(before, has_math) == _words(after, has_math) and all(
        map(shows_code, before.code_blocks, code)
    )


def has_every_word(typed: str, rendered: str) -> bool:
    """Whether a comment's letters and digits all come back, in order, in its text or its links."""
    shown = []
    for node in body_of(LexborHTMLParser(f"<body>{rendered}")).traverse(include_text=True):
        shown.append(node.text_content or "")
        if node.tag == "a":
            shown += (
                node.text(),
                unquote(node.attributes.get("href") or ""),
                node.attributes.get("title") or "",
            )
    letters = iter("".join(_WORD.findall(unquote("".join(shown)))))
    return all(letter in letters for letter in "".join(_WORD.findall(unquote(_MAGIC_LINK.sub("", typed)))))
