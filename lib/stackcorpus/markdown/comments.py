"""A comment as its author typed it, turned into the HTML that the site shows for it.

That HTML is converted like a comment on a page, so both sources give the same Markdown.
"""

import re
from html import escape

from stackcorpus.markdown.formulas import FormulaFinder, may_hold_formula
from stackcorpus.markdown.magic_links import magic_link
from stackcorpus.network.mathjax import Delimiters
from stackcorpus.network.sites import site_of

_ADDRESS_START = r"(?i:https?|ftp)://"
# The site takes 600 characters at most. The bounds keep any longer text linear.
_CODE = r"`(?!`)(?P<code>(?:\\`|[^`])+)`|`(?P<ticks>`++)(?P<long_code>.{1,2000}?)(?<!`)`(?P=ticks)(?!`)|``*"
_LINK = (
    r"\[(?P<label>(?:\\.|[^\[\]\\]|\[[^\[\]]*+\]){1,600}+)\]"
    rf"\( *+(?P<target>(?:{_ADDRESS_START}|/)(?:[^\s()]|\([^\s()]*+\))*+)"
    r'(?: ++"(?P<title>[^"]{0,600}+)")? *+\)'
)
_BARE_LINK = "|".join(
    rf'{first}(?<!\w.)(?i:{rest})://(?=\w)(?:[^\s<>"`()\0]++|\([^\s<>"`()\0]*+\))++'
    for first, rest in (("h", "ttps?"), ("H", "ttps?"), ("f", "tp"), ("F", "tp"))
)
# Every alternative starts with a literal, here and in _EMPHASIS, which lets the engine skip plain text.
_TOKEN = re.compile(
    rf"\\(?P<escaped>[*_`\[\]])|{_CODE}|{_LINK}|\[(?!{_ADDRESS_START})(?P<magic>[\w./:#+-]++)\]|{_BARE_LINK}"
)
_NO_FORMULA_INSIDE = rf"\\`|{_CODE}|{_ADDRESS_START}[^\s)]++"
_FINDERS = {delimiters: FormulaFinder(delimiters, ignoring=_NO_FORMULA_INSIDE) for delimiters in Delimiters}
_AFTER_ADDRESS = ".,:;!?'*_"
# Unlike CommonMark's, a comment's emphasis never starts inside a word.
_INSIDE_WORD = r"[^\s,(\[{'\"/>_*“‘«—–-]"
_CLOSES = r"(?![^\s,.?!;:)\]}'\"/<_*”’»—–-])"
_EMPHASIS = [
    (
        mark,
        re.compile(rf"{re.escape(mark)}(?<!(?:{_INSIDE_WORD}|[{mark[0]}]).{{{len(mark)}}}){rest}"),
        replacement,
    )
    for mark, rest, replacement in (
        ("***", r"(?![\s*])(.{1,600}?)(?<!\s)\*\*\*", r"<b><i>\1</i></b>"),
        ("___", r"(?![\s_])(.{1,600}?)(?<!\s)___" + _CLOSES, r"<b><i>\1</i></b>"),
        ("**", r"(?!\s|\*\*)(.{1,600}?\*?)(?<!\s)\*\*", r"<b>\1</b>"),
        ("__", r"(?![\s_])(.{1,600}?)(?<!\s)__" + _CLOSES, r"<b>\1</b>"),
        ("*", r"(?![\s*])(.{1,600}?)(?<![\s*])\*", r"<i>\1</i>"),
        ("_", r"(?![\s_])(.{1,600}?)(?<![\s_])_(?!_)" + _CLOSES, r"<i>\1</i>"),
    )
]
_HAS_MARKUP = re.compile(r"[$*_`\[\\\0\ud800-\udfff]")
_HELD = re.compile(r"\0([0-9]+)\0")
_NEW_LINE = re.compile(r"\r\n?|\n")
_QUESTION_SLUG = re.compile(r"[^/]+/questions/[0-9]+/([^/?]+)")
_UNSHOWN_START = re.compile(r"^https?://(?:www\.)?")
_SHOWN_LENGTH = 64


def on_one_line(typed: str) -> str:
    return _NEW_LINE.sub(" ", typed) if "\n" in typed or "\r" in typed else typed


def is_plain(typed: str) -> bool:
    return "://" not in typed and _HAS_MARKUP.search(typed) is None


def typed_formulas(typed: str, delimiters: Delimiters | None) -> list[str]:
    if not delimiters or not may_hold_formula(typed):
        return []
    return _FINDERS[delimiters].split(on_one_line(typed))[1::2]


def comment_html(typed: str, site: str, delimiters: Delimiters | None, post_id: int | None) -> str:
    comment, text = _Comment(site, post_id), on_one_line(typed).replace("\0", "")
    if delimiters and may_hold_formula(text):
        pieces = _FINDERS[delimiters].split(text)
        pieces[1::2] = [comment.hold(escape(formula)) for formula in pieces[1::2]]
        text = "".join(pieces)
    return comment.inline(text, has_links=True)


class _Comment:
    """Finished pieces are held aside under a number, so that later rules cannot see into them."""

    def __init__(self, site: str, post_id: int | None) -> None:
        self.site = site
        self.post_id = post_id
        self.held: list[str] = []

    def hold(self, html: str) -> str:
        self.held.append(html)
        return f"\0{len(self.held) - 1}\0"

    def release(self, html: str) -> str:
        return _HELD.sub(lambda found: self.held[int(found[1])], html) if "\0" in html else html

    def inline(self, text: str, *, has_links: bool) -> str:
        html = escape(_TOKEN.sub(lambda token: self.token(token, has_links), text), quote=False)
        if "*" in html or "_" in html:
            for mark, pattern, replacement in _EMPHASIS:
                if mark in html:
                    html = pattern.sub(replacement, html)
        return self.release(html)

    def token(self, token: re.Match[str], has_links: bool) -> str:
        if token["escaped"]:
            return self.hold(token["escaped"])
        if code := token["long_code"] or (token["code"] or "").replace("\\`", "`"):
            return self.hold(f"<code>{self.release(escape(code))}</code>")
        if not has_links:
            return self.hold(self.release(escape(token[0])))
        if token["label"]:
            return self.link(token["target"], self.inline(token["label"], has_links=False), token["title"])
        if token["magic"] and (magic := magic_link(token["magic"], self.site, self.post_id)):
            return self.link(magic.target, escape(magic.label)) if magic.target else magic.label
        if token[0][0].isalpha():
            address = token[0].rstrip(_AFTER_ADDRESS)
            return self.bare_link(address) + token[0][len(address) :]
        return token[0]

    def link(self, target: str, label: str, title: str | None = None) -> str:
        titled = f' title="{escape(title)}"' if title else ""
        return self.hold(self.release(f'<a href="{escape(target)}"{titled}>{label}</a>'))

    def bare_link(self, address: str) -> str:
        """The site shortens what it shows of an address, and gives a question's slug as the title."""
        shown = _UNSHOWN_START.sub("", address, 1).removesuffix("/")
        question = _QUESTION_SLUG.match(shown)
        title = question[1].replace("-", " ").replace("#", "%23") if question and site_of(shown) else None
        if len(shown) >= _SHOWN_LENGTH and (cut := shown.rfind("/", 0, _SHOWN_LENGTH)) >= 0:
            shown = shown[: cut + 1] + "…"
        return self.link(address, escape(shown), title)
