"""The text of a code block. A fence holds no markup, so raised, lowered and struck text gets plain marks."""

import re

from selectolax.lexbor import LexborNode

MARKS = {"sup": "^", "sub": "_", "s": "~~", "strike": "~~", "del": "~~"}
MARKED = ", ".join(MARKS)

_ONE_WORD = re.compile(r"[^\W_]+")
_WORD_END = "\ud920"  # Stands for a closing parenthesis until we know what follows. No parsed text has it.
_NEEDLESS_PARENTHESES = re.compile(rf"\((\w+){_WORD_END}(?![^\W_])")


def code_text(pre: LexborNode) -> str:
    """`2<sup>10</sup>` gives `2^10`, `A<sup>-1</sup>` gives `A^(-1)` and `<s>2</s>1` gives `~~2~~1`."""
    if not has_markup(pre):
        return pre.text()
    return _NEEDLESS_PARENTHESES.sub(r"\1", _with_marks(pre)).replace(_WORD_END, ")")


def has_markup(pre: LexborNode) -> bool:
    """Nearly every block is one text, alone or in a `<code>`, and that is quick to see."""
    node = pre.first_child
    if node is not None and node.next is None and node.tag == "code":
        node = node.first_child
    return node is not None and (node.next is not None or not node.is_text_node)


def mark_of(node: LexborNode) -> str:
    """Authors wrap whole tables in `<sub>` to get small print, so over several lines it means nothing."""
    mark = MARKS.get(node.tag or "", "")
    text = node.text().strip() if mark else ""
    return mark if text and (mark == "~~" or "\n" not in text) else ""


def _with_marks(parent: LexborNode) -> str:
    pieces = []
    for node in parent.iter(include_text=True):
        text = node.text_content or _with_marks(node)
        if mark := mark_of(node):
            core = text.strip()
            end = _WORD_END if _ONE_WORD.fullmatch(core) else ")"
            text = text.replace(core, f"~~{core}~~" if mark == "~~" else f"{mark}({core}{end}", 1)
        pieces.append(text)
    return "".join(pieces)
