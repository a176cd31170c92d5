"""The form that inline text has until its paragraph is complete.

Whether a `*` needs a backslash, or emphasis can be written with asterisks, depends on the rest of the
paragraph. Until then an author's punctuation is *masked*, and emphasis is a pair of marks. Both are lone
surrogates, which parsed text never holds. Code, formulas and link targets are final from the start, so no
later step can mistake them for anything else.
"""

import re

from stringzilla import contains, find_first_of

BREAK = "\r"  # A <br>. As white space, it leaves the edges of emphasis and links with the blanks.
BLANKS = " \n" + BREAK
FORMULA_EDGE = "\ud904"
EM, STRONG, DEL = "\ud901", "\ud902", "\ud903"
EM_END, STRONG_END, DEL_END = "\ud911", "\ud912", "\ud913"
END_OF = {EM: EM_END, STRONG: STRONG_END, DEL: DEL_END}

MASK = {character: chr(0xD800 + ord(character)) for character in "*_~`[]<&\\$|\n"}
UNMASK = {masked: character for character, masked in MASK.items()}
MASKED = re.compile("[\ud800-\ud87f]")

# The character class comes before its exceptions, so that the regex engine skips plain text quickly.
_MAY_BE_MARKUP = re.compile(
    r"[*_~`\[\]<&\\](?<![^\W_]_(?=[^\W_]))(?<!<(?= ))(?<!&(?![#\w]{0,33}(?:;|\Z)))(?<!\\(?=[a-zA-Z0-9]))"
)
_BLANK_RUN = re.compile("   *")
_NOT_PLAIN = b"*_~`[]<&\\$\t\f\v"

# Characters that change their meaning after another: `[` after `!` would start an image, for example.
CLASHES = {" ": " ", "[": "!", "`": "`", **END_OF}


def needs_work(text: str) -> bool:
    """Whether an author's text may differ from its draft. A regular expression takes ten times as long."""
    utf8 = text.encode("utf-8", "surrogatepass")  # StringZilla would crash on a lone surrogate.
    return bool(find_first_of(utf8, _NOT_PLAIN) >= 0 or contains(utf8, b"  "))


def masked(text: str, *, collapse_blanks: bool = True) -> str:
    if collapse_blanks:
        text = text.replace("\t", " ").replace("\f", " ").replace("\v", " ")
        if "  " in text:
            text = _BLANK_RUN.sub(" ", text)
    return _MAY_BE_MARKUP.sub(_mask_of, text)


def _mask_of(found: re.Match[str]) -> str:
    return MASK[found[0]]


def with_dollars(text: str, is_delimiter: bool) -> str:
    r"""Masked prose of a MathJax site, where `\$` is how a dollar sign is written, and stays so."""
    pairs = text.replace("$", MASK["$"]).split(MASK["\\"] * 2)
    text = (MASK["\\"] * 2).join(part.replace(MASK["\\"] + MASK["$"], "\\$") for part in pairs)
    return text if is_delimiter else text.replace(MASK["$"], "$")


def unmasked(text: str) -> str:
    return text if text.isascii() else MASKED.sub(lambda found: UNMASK[found[0]], text)


def sealed(formula: str) -> str:
    """Mask a formula's newlines and bars, so that the rules for lines and table cells leave them alone."""
    return formula.replace("\n", MASK["\n"]).replace("|", MASK["|"])


def append_clashing(pieces: list[str], piece: str) -> None:
    last = pieces.pop()
    if piece[0] == " ":
        piece = piece[1:]
    while last[-1:] == END_OF.get(piece[:1]):
        last, piece = last[:-1], piece[1:]
    if last.endswith("!") and piece.startswith("["):
        last = last[:-1] + "\\!"
    elif last.endswith("`") and piece.startswith("`"):
        last += "<!-- -->"
    pieces += filter(None, (last, piece))
