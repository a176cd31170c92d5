"""Finds a wallet's seed phrase: 12 to 24 words of the English BIP-39 list, with a valid checksum."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from mnemonic import Mnemonic

_LENGTHS = (12, 15, 18, 21, 24)
# The words may stand in a sentence, in a numbered list or in an array of strings.
_GAP_CHARACTERS = "\t\r\n ,\"'.)0123456789"
_GAPS = bytes.maketrans(_GAP_CHARACTERS.encode(), b" " * len(_GAP_CHARACTERS))
_TOKEN = re.compile(rf"[a-z]+|[^a-z{_GAP_CHARACTERS}]")
# Among any 12 words in a row, 10 stand wholly between gaps. The outer two may touch a backtick or a bracket.
_IN_A_ROW = 10


@cache
def _english() -> tuple[Mnemonic, frozenset[bytes]]:
    mnemonic = Mnemonic("english")
    return mnemonic, frozenset(word.encode() for word in mnemonic.wordlist)


def seed_phrases(text: str) -> Iterator[str]:
    """Each as it is spelt in the text, from its first word to its last."""
    mnemonic, known = _english()
    pieces = text.encode().translate(_GAPS).split()
    for step in (2, 1):  # Looking up every second piece rules out most texts.
        if b"\1" * (_IN_A_ROW // step) not in bytes(map(known.__contains__, pieces[::step])):
            return
    for is_known, group in groupby(_TOKEN.finditer(text), lambda token: token[0].encode() in known):
        run = list(group) if is_known else []
        words = [token[0] for token in run]
        valid = [
            (start, start + length - 1)
            for length in _LENGTHS
            for start in range(len(words) - length + 1)
            if _looks_random(phrase := words[start : start + length]) and mnemonic.check(" ".join(phrase))
        ]
        if valid:
            yield text[run[min(valid)[0]].start() : run[max(last for _, last in valid)].end()]


def _looks_random(words: list[str]) -> bool:
    """Unlike the test phrase that repeats `abandon`, and unlike a piece of the list itself."""
    return len(set(words)) >= len(words) - 2 and words != sorted(words)
