"""Replaces text in Markdown, and leaves code and math as they are."""

import re
from collections.abc import Callable

from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.mathjax import Delimiters

_IN_PARAGRAPH = r"(?:(?!\n[ >]*\n).)"
_CODE = (
    r"\\`",
    r"(?<!`)(?P<fence>`{3,})[^`\n]*\n.*?\n[ >!]*(?P=fence)(?!`)",
    rf"(?<!`)(?P<ticks>`+)(?!`){_IN_PARAGRAPH}*?(?<!`)(?P=ticks)(?!`)",
)
_MARGIN = re.compile(r"[ >!*+0-9.)-]*")
_MATH = {
    None: (),
    Delimiters.DOLLAR: (r"\\\$", r"\$\$.+?\$\$", r"\$[^$\n]+\$"),
    Delimiters.ESCAPED_DOLLAR: (r"\$\$.+?\$\$", r"\\\$[^\n]+?\\\$"),
}


def replace_in_prose(
    body: str, delimiters: Delimiters | None, pattern: str, replace: Callable[[re.Match[str]], str]
) -> str:
    verbatim = "|".join((*_CODE, *_MATH[delimiters]))

    def replacement(found: re.Match[str]) -> str:
        text = found["verbatim"] or replace(found)
        if text == DELETED_USER != found[0] and _would_start_a_link(body, *found.span()):
            return text + "\\"
        return text

    return re.sub(f"(?P<verbatim>{verbatim})|{pattern}", replacement, body, flags=re.DOTALL)


def _would_start_a_link(body: str, start: int, end: int) -> bool:
    """`[deleted](2010)` is a link, and `[deleted]: thanks` at the start of a line defines one."""
    if body.startswith(":", end):
        return _MARGIN.fullmatch(body, body.rfind("\n", 0, start) + 1, start) is not None
    return body.startswith("(", end)
