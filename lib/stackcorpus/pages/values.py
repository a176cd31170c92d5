"""Numbers, times and ids, as pages write them in any of the network's languages."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from html import unescape

from selectolax.lexbor import LexborNode

from stackcorpus.model.posts import utc_text

_UNITS = {"k": 10**3, "mil": 10**3, "тыс": 10**3, "千": 10**3, "万": 10**4, "m": 10**6, "млн": 10**6}
_ROUNDED = re.compile(rf"([0-9]{{1,6}}(?:[.,][0-9]{{1,2}})?)\s?({'|'.join(_UNITS)})(?![a-zа-я])")
_GROUPED = re.compile(r"[0-9]{1,9}(?:[,.\s][0-9]{3}){0,3}")
_NOT_DIGITS = re.compile(r"[^0-9]")
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_TIME = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]([0-9]{2}:[0-9]{2}:[0-9]{2})")
_USER = re.compile(r"/users/(-?[0-9]{1,18})(?![0-9])")


def attribute(node: LexborNode | None, name: str) -> str:
    return (node.attrs.get(name) or "") if node else ""


def classes(node: LexborNode) -> list[str]:
    return (node.attrs.get("class") or "").split()


def text(node: LexborNode | None) -> str:
    return node.text().strip() if node else ""


def user_name(node: LexborNode | None) -> str:
    """Old pages put a moderator's diamond inside the link."""
    return text(node).removesuffix("♦").rstrip()


def integer(written: str) -> int | None:
    return int(written) if _INTEGER.fullmatch(written) else None


@lru_cache(maxsize=1024)  # Most labels are a bare 0, or words without a number.
def exact_count(label: str) -> int | None:
    """The number in `Viewed 1,987 times` or `Visto 2.814 vezes`; None if rounded, like `19,5mil`."""
    label = unescape(label)  # Localised titles are escaped twice, and `&#231;` is no number.
    found = _GROUPED.search(label)
    if found is None or _ROUNDED.match(label, found.start()):
        return None
    return int(found[0] if found[0].isdigit() else _NOT_DIGITS.sub("", found[0]))


def rounded_count(label: str) -> int | None:
    found = _ROUNDED.search(label)
    return round(float(found[1].replace(",", ".")) * _UNITS[found[2]]) if found else None


def utc_time(written: str) -> str | None:
    """Pages write every time in UTC, with or without a `Z`."""
    found = _TIME.match(written)
    if found is None:
        return None
    try:
        datetime.fromisoformat(found[0])
    except ValueError:
        return None
    return f"{found[1]}T{found[2]}Z"


def time_of_epoch(seconds: float) -> str:
    return utc_text(datetime.fromtimestamp(seconds, UTC))


def user_id(link: LexborNode | None) -> int | None:
    found = _USER.search(attribute(link, "href"))
    return (int(found[1]) or None) if found else None
