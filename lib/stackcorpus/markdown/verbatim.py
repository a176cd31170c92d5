"""The check on every post: each code block and formula of the HTML stands in the Markdown.

It asks the parser for the elements and reads the finished Markdown, so it does not rely on the converter.
"""

import re
from collections import Counter
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from stackcorpus.markdown.code_text import MARKED, code_text, has_markup, mark_of
from stackcorpus.markdown.fences import fences_in
from stackcorpus.markdown.formulas import FormulaFinder, may_hold_formula
from stackcorpus.markdown.tree import body_of, is_math_container

_NO_FORMULAS = ["pre", "code", "tt", "samp", "script", "style", "template"]
# A quote or list adds its margin after a newline, and a heading or cell has a blank in its place.
_MARGIN = re.compile(r"[\n ][ >!]*")


def find_loss(html: str, tree: LexborHTMLParser, markdown: str, formulas: FormulaFinder | None) -> str | None:
    """The fault, if there is one. Takes the tree apart."""
    if (pres := tree.tags("pre")) and (fault := _lost_code(tree, pres, markdown)):
        return fault
    has_containers = "math-container" in html
    if not has_containers and not (formulas and may_hold_formula(html)):
        return None
    tree.strip_tags(_NO_FORMULAS)
    if has_containers:
        containers = list(filter(is_math_container, tree.tags("span")))
        if fault := lost_formula([node.text().strip() for node in containers], markdown):
            return fault
        for node in reversed(containers):
            node.decompose()
    if formulas and may_hold_formula(prose := body_of(tree).text(separator="\0")):
        found: list[str] = []
        for text in filter(may_hold_formula, prose.split("\0")):
            found += formulas.split(text)[1::2]
        return lost_formula(found, markdown)
    return None


def lost_formula(formulas: list[str], markdown: str) -> str | None:
    if number := _first_missing(formulas, markdown):
        return f"formula-lost: formula {number} of {len(formulas)} is not in the Markdown"
    return None


def shows_code(pre: LexborNode, code: str) -> bool:
    """Whether `code` is the block's text, plus a mark for each raised, lowered or struck part."""
    text = pre.text().strip("\n")
    marks = "".join(map(mark_of, pre.css(MARKED))).replace("~~", "~~~~") if has_markup(pre) else ""
    if not marks:
        return code == text
    added, rest = Counter(code) - Counter(text), iter(code)
    del added["("], added[")"]
    return added == Counter(marks) and all(character in rest for character in text)


def _lost_code(tree: LexborHTMLParser, pres: list[LexborNode], markdown: str) -> str | None:
    fenced = [fence.code for fence in fences_in(markdown)]
    if len(fenced) == len(pres) and all(map(shows_code, pres, fenced)):
        return None
    # A table cell has no room for a fence, and holds the lines as code spans.
    nested = {node.mem_id for node in tree.css("pre pre")}
    in_cells = {node.mem_id: node for node in tree.css("td pre, th pre") if node.mem_id not in nested}
    unfenced = nested | in_cells.keys()
    expected = [node for node in pres if node.mem_id not in unfenced and node.text().strip("\n")]
    for number, node in enumerate(expected, 1):
        if number > len(fenced) or not shows_code(node, fenced[number - 1]):
            return f"code-lost: code block {number} of {len(expected)} is not in the Markdown"
    lines = (line for node in in_cells.values() for line in code_text(node).split("\n"))
    if _first_missing((line.replace("|", "\\|") for line in lines), markdown):
        return "code-lost: a code block in a table is not in the Markdown"
    return None


def _first_missing(texts: Iterable[str], markdown: str) -> int | None:
    """The number of the first text that does not follow the one before it."""
    position = 0
    for number, text in enumerate(texts, 1):
        if "\n" in text:
            position = _end_of_lines(text.split("\n"), markdown, position)
        elif (position := markdown.find(text, position)) >= 0:
            position += len(text)
        if position < 0:
            return number
    return None


def _end_of_lines(lines: list[str], markdown: str, position: int) -> int:
    while (start := markdown.find(lines[0], position)) >= 0:
        end = start + len(lines[0])
        for line in lines[1:]:
            if not (margin := _MARGIN.match(markdown, end)):
                break
            if not line.strip(" >!") and markdown[end] == "\n":
                end = margin.end()
            elif (found := markdown.find(line, end + 1, margin.end() + len(line))) >= 0:
                end = found + len(line)
            else:
                break
        else:
            return end
        position = start + 1
    return -1
