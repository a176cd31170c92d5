"""A text's words, without the Markdown around them, for counting and for matching."""

import re
import unicodedata

# Chinese and Japanese are written without blanks, so each of their characters stands for a word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_ASCII_FOLD = bytes(
    code if code > 127 else ord(chr(code).lower() if chr(code).isalnum() else " ") for code in range(256)
)
# Apart, because a pattern that starts with one literal is found many times faster.
_MARKUP = {
    "]": re.compile(r"\]\(<?https?://(?:[^()\n]++|\([^()\n]*\))*+\)"),
    "<": re.compile(r"</?(?:su[bp]|kbd|br)>"),
    "&": re.compile(r"&(?:lt|gt|amp|nbsp);"),
}


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation or the targets of links."""
    for start, markup in _MARKUP.items():
        if start in text:
            text = markup.sub(" ", text)
    if text.isascii():
        return _pieces(text)
    words = []
    for piece in _pieces(unicodedata.normalize("NFKC", text).casefold()):
        if piece.isascii():
            words.append(piece)
        else:
            words += _WORD.findall(piece)
    return words


def _pieces(text: str) -> list[str]:
    """Bytes are translated several times as fast as a string, and a pattern is slower still."""
    return text.encode(errors="replace").translate(_ASCII_FOLD).decode().split()


def has_fewer_words(text: str, least: int) -> bool:
    return len(words_of(text[: 30 * least])) < least
