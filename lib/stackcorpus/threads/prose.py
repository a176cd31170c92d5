"""Replaces text in Markdown, and leaves code and math as they are."""

import re
from collections.abc import Callable

from stackcorpus.network.mathjax import Delimiters

_IN_PARAGRAPH = r"(?:(?!\n[ >]*\n).)"
_CODE = (
    r"\\`",
    r"(?<!`)(?P<fence>`{3,})[^`\n]*\n.*?\n[ >!]*(?P=fence)(?!`)",
    rf"(?<!`)(?P<ticks>`+)(?!`){_IN_PARAGRAPH}*?(?<!`)(?P=ticks)(?!`)",
)
_MATH = {
    None: (),
    Delimiters.DOLLAR: (r"\\\$", r"\$\$.+?\$\$", r"\$[^$\n]+\$"),
    Delimiters.ESCAPED_DOLLAR: (r"\$\$.+?\$\$", r"\\\$[^\n]+?\\\$"),
}


def replace_in_prose(
    body: str, delimiters: Delimiters | None, pattern: str, replace: Callable[[re.Match[str]], str]
) -> str:
    verbatim = "|".join((*_CODE, *_MATH[delimiters]))
    return re.sub(
        f"(?P<verbatim>{verbatim})|{pattern}",
        lambda found: found["verbatim"] or replace(found),
        body,
        flags=re.DOTALL,
    )
