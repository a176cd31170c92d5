"""Markdown back to HTML, as the site would read it: formulas first, then CommonMark with spoilers."""

import re
from collections.abc import Collection, Iterator
from html import escape

from stackcorpus.markdown.commonmark import commonmark_to_html
from stackcorpus.markdown.fences import fences_in
from stackcorpus.markdown.formulas import FormulaFinder, may_hold_formula
from stackcorpus.network.mathjax import Delimiters, delimiters_of

_NO_FORMULA_INSIDE = "|".join(
    (
        r"\\[\\`\]!<]",
        r"(?P<ticks>`++)[^\n]{1,5000}?(?<!`)(?P=ticks)(?!`)|`+",
        r'\]\((?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?: "(?:\\.|[^"\\\n])*+")?\)',
        r"!\[(?:\\.|[^\[\]\\])*+(?=\]\()",
        r"<[a-zA-Z][a-zA-Z0-9+.-]{1,31}:[^\s<>]*+>",
    )
)
_FINDERS = {delimiters: FormulaFinder(delimiters, ignoring=_NO_FORMULA_INSIDE) for delimiters in Delimiters}
_BLANK_LINE = re.compile(r"(\n(?: *+>!?)*+ *+\n)")
_MARGIN = re.compile(r"(?: *+(?:>!?|[-*+] |[0-9]{1,9}[.)] ))*+ *+")
_POSITION = re.compile(r'(<blockquote)? data-sourcepos="([0-9]+):([0-9]+)-[0-9]+:[0-9]+"')


def render(markdown: str, site: str, *, math_sites: Collection[str] = ()) -> str:
    """Raw HTML in the Markdown passes through, so sanitise the result before a browser gets it."""
    return render_with(markdown, delimiters_of(site, math_sites))


def render_with(markdown: str, delimiters: Delimiters | None) -> str:
    if not delimiters or not may_hold_formula(markdown):
        return _render_spoilers(markdown)
    word = "formula"
    while word in markdown:
        word += "x" * len(word)
    formulas: list[str] = []
    pieces = []
    for text, code in _prose_and_code(markdown):
        pieces += [_hide_formulas(part, delimiters, word, formulas) for part in _BLANK_LINE.split(text)]
        pieces.append(code)
    html = _render_spoilers("".join(pieces))
    return re.sub(rf"{word}([0-9]+){word}", lambda found: escape(formulas[int(found[1])]), html)


def _prose_and_code(markdown: str) -> Iterator[tuple[str, str]]:
    position = 0
    for fence in fences_in(markdown):
        yield markdown[position : fence.start], markdown[fence.start : fence.end]
        position = fence.end
    yield markdown[position:], ""


def _hide_formulas(text: str, delimiters: Delimiters, word: str, formulas: list[str]) -> str:
    pieces: list[str] = []
    position = width = 0
    for start, end in _FINDERS[delimiters].spans(text):
        if (line_start := text.rfind("\n", position, start) + 1) or not position:
            width = _margin_width(text, line_start)
        first, *rest = text[start:end].split("\n")
        formulas.append("\n".join([first, *(line[:width].lstrip(" >!") + line[width:] for line in rest)]))
        pieces += (text[position:start], f"{word}{len(formulas) - 1}{word}")
        position = end
    return "".join(pieces) + text[position:]


def _margin_width(text: str, line_start: int = 0) -> int:
    margin = _MARGIN.match(text, line_start)
    return len(margin[0]) if margin else 0


def _render_spoilers(markdown: str) -> str:
    """Render `>!` as `>`, then find those quotes again by their line and column."""
    if ">!" not in markdown:
        return commonmark_to_html(markdown)
    margins: list[int | None] = []  # For each line of a code block, where its code begins.
    for text, code in _prose_and_code(markdown):
        margins += [None] * text.count("\n") + [code.find("```")] * code.count("\n")
    lines = markdown.split("\n")
    spoilers = set()
    for index, (line, limit) in enumerate(zip(lines, [*margins, None], strict=True)):
        width = _margin_width(line[:limit])
        *heads, tail = line[:width].split(">!")
        column = 0
        for head in heads:
            column += len(head) + 1
            spoilers.add((str(index + 1), str(column)))
        lines[index] = ">".join([*heads, tail]) + line[width:]

    def mark(found: re.Match[str]) -> str:
        quote = found[1] or ""
        return f'{quote} class="spoiler"' if quote and (found[2], found[3]) in spoilers else quote

    return _POSITION.sub(mark, commonmark_to_html("\n".join(lines), with_positions=True))
