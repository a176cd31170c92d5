"""Parsing HTML takes time by the square of its depth, so a rough count of the depth comes first."""

import re
from collections import Counter

_TAG = re.compile(r"<(/?)([a-z][a-z0-9-]*+)")
_NEEDS_NO_END_TAG = frozenset("br hr img wbr col input link meta option path p li dt dd tr td th".split())  # noqa: SIM905


def nests_deeper_than(limit: int, html: str) -> bool:
    depth, unclosed = 0, Counter[str]()
    for closes, name in _TAG.findall(html.lower()):
        if name not in _NEEDS_NO_END_TAG and (not closes or unclosed[name]):
            step = -1 if closes else 1
            unclosed[name] += step
            if (depth := depth + step) > limit:
                return True
    return False
