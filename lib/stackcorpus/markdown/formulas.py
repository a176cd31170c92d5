"""Finds formulas in text, as MathJax does, in one pass."""

import re
from collections.abc import Iterator

from stackcorpus.network.mathjax import Delimiters

_DISPLAY = r"\$\$.+?\$\$"
_BEGIN = r"\\begin\{(?P<environment>[a-zA-Z]+\*?)\}"
_INLINE_REST = r"(?:[^$\\]++|\\.)*+\$"
# A match in which neither named group takes part is stepped over.
_PATTERNS = {
    Delimiters.DOLLAR: rf"\\[\\$]|(?P<formula>{_DISPLAY}|\$(?!\$){_INLINE_REST})|{_BEGIN}",
    Delimiters.ESCAPED_DOLLAR: rf"(?P<formula>{_DISPLAY}|\\\$.+?\\\$)|{_BEGIN}",
}
# A quicker pattern, right only for text without escaped dollar signs, environments or open braces.
_BETWEEN_DOLLARS = re.compile(r"(\$(?:\$.+?\$\$|[^$]++\$))", re.S)
_TO_NEXT_DOLLAR = re.compile(_INLINE_REST, re.S)
_END = re.compile(r"\\end\{([a-zA-Z]+\*?)\}")
_MAX_INNER_DOLLARS = 8


def may_hold_formula(text: str) -> bool:
    return "$" in text or ("{" in text and "\\begin{" in text)


class FormulaFinder:
    def __init__(self, delimiters: Delimiters, *, ignoring: str = "") -> None:
        """`ignoring` is a pattern for stretches in which no formula can start."""
        pattern = _PATTERNS[delimiters]
        self._has_shortcut = delimiters is Delimiters.DOLLAR and not ignoring
        self._search = re.compile(f"{pattern}|{ignoring}" if ignoring else pattern, re.S).search

    def split(self, text: str) -> list[str]:
        """Prose and formulas in turn, with prose first and last."""
        if self._has_shortcut and "\\$" not in text and "\\begin{" not in text:
            pieces = _BETWEEN_DOLLARS.split(text)
            if "{" not in text:
                return pieces
            for formula in pieces[1::2]:
                if "{" in formula and formula.count("{") > formula.count("}"):
                    break
            else:
                return pieces
        pieces = []
        position = 0
        for start, end in self.spans(text):
            pieces += (text[position:start], text[start:end])
            position = end
        return [*pieces, text[position:]]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        position = 0
        last_ends: dict[str, int] | None = None
        while found := self._search(text, position):
            start, position = found.span()
            if found.lastgroup == "formula":
                if text.count("{", start, position) > text.count("}", start, position):
                    position = _end_outside_braces(text, start, position)
                yield start, position
            elif found.lastgroup == "environment":
                # Without this index, each unclosed environment would search to the end of the text.
                if last_ends is None:
                    last_ends = {end[1]: end.start() for end in _END.finditer(text)}
                if last_ends.get(name := found["environment"], -1) >= position:
                    closer = f"\\end{{{name}}}"
                    position = text.index(closer, position) + len(closer)
                    yield start, position


def _end_outside_braces(text: str, start: int, end: int) -> int:
    r"""In `$\text{if $x$}$`, a dollar sign inside braces ends nothing."""
    longer = end
    for _ in range(_MAX_INNER_DOLLARS + 1):
        formula = text[start:longer]
        if formula.count("{") - formula.count("\\{") <= formula.count("}") - formula.count("\\}"):
            return longer
        if not (rest := _TO_NEXT_DOLLAR.match(text, longer)):
            break
        longer = rest.end()
    return end


FINDERS = {delimiters: FormulaFinder(delimiters) for delimiters in Delimiters}
