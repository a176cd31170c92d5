"""Takes a user's name out of Markdown, also once the lake has only digests of it."""

import re
from collections.abc import Collection
from hashlib import sha256

from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.mathjax import Delimiters
from stackcorpus.threads.prose import replace_in_prose

# Chinese and Japanese put no blank between a name and the next word.
_LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_START_OF_A_NAME = re.compile(rf"(?<!{_LETTER})\S")
_ESCAPE = re.compile(r"\\(?=[\W_])")
_ADDRESS = r"(?P<profile>https?://stackexchange\.com/users/[0-9]+)/(?P<slug>[\w%-]+)|https?://[^\s<>()]+"
_BLANK = r"\s[\s>]*"  # A name may be wrapped, also within a quote.
_SHORTEST_PLAIN_NAME = 3


def spellings_of(name: str) -> set[str]:
    """A reply, which starts with `@`, names someone without blanks or by their first name, in any case."""
    words = name.lower().split()
    replies = {"@" + " ".join(words), "@" + "".join(words), "@" + words[0]} if words else set()
    return replies | ({" ".join(name.split())} if words and len(name) >= _SHORTEST_PLAIN_NAME else set())


def digest_of(spelling: str) -> str:
    return f"{len(spelling)}:{sha256(spelling.encode(errors='replace')).hexdigest()[:16]}"


def spellings_in(body: str, digests: Collection[str]) -> set[str]:
    """The text in a body that has one of the digests."""
    text = re.sub(_BLANK, " ", _ESCAPE.sub("", body))
    lengths = {int(digest.partition(":")[0]) for digest in digests}
    starts = {found.start() for pattern in (_START_OF_A_NAME, "@") for found in re.finditer(pattern, text)}
    pieces = {text[start : start + length] for start in starts for length in lengths}
    pieces |= {piece.lower() for piece in pieces if piece.startswith("@")}
    return {piece for piece in pieces if digest_of(piece) in digests}


def without_names(body: str, delimiters: Delimiters | None, spellings: Collection[str]) -> str:
    def replace(found: re.Match[str]) -> str:
        if found["name"]:
            return DELETED_USER
        # A network profile has an id of its own, so only its slug tells whose it is.
        is_theirs = found["slug"] and "@" + found["slug"].replace("-", " ") in spellings
        return found["profile"] if is_theirs else found[0]

    names = "|".join(map(_pattern, sorted(spellings, key=lambda spelling: (-len(spelling), spelling))))
    pattern = f"{_ADDRESS}|{re.escape(DELETED_USER)}|(?P<name>{names or '(?!)'})"
    return replace_in_prose(body, delimiters, pattern, replace)


def _pattern(spelling: str) -> str:
    words = spelling.removeprefix("@").split(" ")
    text = _BLANK.join("".join(c if c.isalnum() else rf"\\?{re.escape(c)}" for c in word) for word in words)
    start = rf"(?<=@)(?i:{text})" if spelling.startswith("@") else rf"(?<!{_LETTER}){text}"
    return rf"{start}(?!{_LETTER})"
