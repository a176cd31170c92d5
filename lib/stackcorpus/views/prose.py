"""Tells a post's prose from its code and formulas, which no rule may change or judge."""

import re
from collections.abc import Callable, Iterable, Iterator

from stackcorpus.markdown.fences import fences_in
from stackcorpus.markdown.formulas import FormulaFinder, may_hold_formula
from stackcorpus.network.mathjax import Delimiters, delimiters_of

HIDDEN = "\0"  # The converter never writes it.
LABEL = r"\[(?P<label>(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+)\]"
TARGET = r"\((?P<target>(?:[^()\\]++|\\.|\([^()]*+\))*+)\)"

_CODE_SPAN = re.compile(r"`(?<![\\`]`)(`*+)[^\n]{1,5000}?(?<!`)`\1(?!`)")
_PARAGRAPH = re.compile(r"[^\n]++(?:\n[^\n]++)*+")
_FINDERS = {
    delimiters: FormulaFinder(delimiters, ignoring=r"https?://[^\s()<>$]*+(?:\$[^\s()<>]*+(?=[)>]))?")
    for delimiters in Delimiters
}


def prose_of(markdown: str, site: str) -> str:
    """The text with each character of its code and formulas replaced by HIDDEN, so that positions hold."""
    if "`" in markdown:
        markdown = _hide(markdown, ((fence.start, fence.end) for fence in fences_in(markdown)))
        markdown = _CODE_SPAN.sub(lambda code: HIDDEN * len(code[0]), markdown)
    return _hide(markdown, _formulas(markdown, site)) if may_hold_formula(markdown) else markdown


def _formulas(text: str, site: str) -> Iterator[tuple[int, int]]:
    # A release may have been built with more MathJax sites than the catalogue has, so look on every site.
    delimiters = delimiters_of(site)
    for paragraph in _PARAGRAPH.finditer(text):
        for start, end in _FINDERS[delimiters or Delimiters.DOLLAR].spans(paragraph[0]):
            if delimiters or "](http" not in paragraph[0][start:end]:  # Two prices, with a link between.
                yield paragraph.start() + start, paragraph.start() + end


def _hide(text: str, spans: Iterator[tuple[int, int]]) -> str:
    return spliced(text, ((start, end, HIDDEN * (end - start)) for start, end in spans))


def spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """The text with each span replaced. The spans come in order."""
    pieces, position = [], 0
    for start, end, replacement in edits:
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def edit_prose(
    markdown: str, site: str, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]
) -> tuple[str, int]:
    """Like `pattern.subn`, for the matches that hold no code or formula. It counts real changes only."""

    def edits(text: str) -> list[tuple[int, int, str]]:
        matches = (found for found in pattern.finditer(text) if HIDDEN not in found[0])
        return [(*found.span(), new) for found in matches if (new := replace(found)) != found[0]]

    changes = edits(markdown)
    if changes and (prose := prose_of(markdown, site)) != markdown:  # Most texts need no look at their code.
        changes = edits(prose)
    return spliced(markdown, changes), len(changes)
