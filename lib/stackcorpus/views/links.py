"""Tells a text that uses links and images from one that leaves its substance to them."""

import re
from collections.abc import Iterator

from stackcorpus.views.phrases import POINTER, POINTING_WORDS
from stackcorpus.views.prose import HIDDEN, LABEL, TARGET, prose_of
from stackcorpus.views.words import has_fewer_words, words_of

WORDS_BESIDE_LINKS = 15
WORDS_BESIDE_A_POINTER = 30
WORDS_BESIDE_ANOTHER_POST = 90
WORDS_IN_A_LINKED_QUESTION = 20
CODE_THAT_SAYS_ENOUGH = 60  # Characters. Less is a name or two.
WORDS_FOR_AN_IMAGE = 70  # In a question. An answer with an image is never a reply.

_IMAGE = re.compile(rf"!{LABEL}{TARGET}|<img\s[^<>]*+>")
_IMAGE_HOST = re.compile(r"://(?:i\.stack\.imgur\.com|i\.sstatic\.net|(?:i\.)?imgur\.com)/")
# What is left of a link in a marked text: one mark for a bare address, or two around its label.
_ADDRESS, _START, _END = "\1\2\3"
_LABELLED = re.compile(LABEL + TARGET)
_BARE = re.compile(r"https?://[!-~]+")
_MARKED_LABEL = re.compile(rf"{_START}[^{_END}]*+{_END}")
_LINK_ALONE = re.compile(rf"[-*\d.) ]*+{_START}[^{_END}]*+{_END}\W*+\Z")
_HIDDEN_LINE = re.compile(rf"^[ >]*+{HIDDEN}++$", re.MULTILINE)
# Without its first letter, "this" is found faster, and with a capital too.
_ANOTHER_POST = re.compile(rf"his {_START}?(?:answer|question|post|thread|example)\b")
_SENTENCE_END = re.compile(r"[.!?](?: |\Z)|[。！？]")


def with_links_marked(prose: str) -> str:
    if "://" not in prose:
        return prose
    return _BARE.sub(_ADDRESS, _LABELLED.sub(_mark, prose).replace("<http", "http"))


def _mark(link: re.Match[str]) -> str:
    label = link["label"].replace(HIDDEN, "x")
    if "/questions/tagged/" in link["target"]:  # This is how a tag's name is written.
        return label
    return _ADDRESS if not label or "://" in label else _START + label + _END


def without_marks(marked: str) -> str:
    return marked.replace(_ADDRESS, "").replace(_START, "").replace(_END, "")


def has_image(prose: str) -> bool:
    return _IMAGE_HOST.search(prose) is not None or (_may_have_image(prose) and bool(_IMAGE.search(prose)))


def _may_have_image(text: str) -> bool:
    return "![" in text or "<img" in text


def rests_on_image(body: str, site: str) -> bool:
    """Whether a question's body says too little beside its images."""
    if not _may_have_image(body) or "```" in body:
        return False
    images = len(_IMAGE.findall(prose_of(body, site)))
    return len(words_of(_IMAGE.sub(" ", body))) < WORDS_FOR_AN_IMAGE * images


def body_reason(body: str, site: str) -> str | None:
    """Why a question's body says too little by itself."""
    if "://" not in body:
        return None
    if rests_on_image(body, site):
        return "rests-on-image"
    # A question points at what it is about, so only one that says next to nothing counts.
    rest = _without_links(with_links_marked(prose_of(body, site)))
    return "link-only" if HIDDEN not in rest and has_fewer_words(rest, WORDS_IN_A_LINKED_QUESTION) else None


def _without_links(marked: str) -> str:
    return _MARKED_LABEL.sub(" ", marked)


def is_link_only(marked: str) -> bool:
    """Whether little is left of an answer without the sentences that send the reader elsewhere."""
    if not (_ADDRESS in marked or _START in marked) or _has_enough_code(marked):
        return False
    own_words, pointers = 0, 0
    least = WORDS_BESIDE_ANOTHER_POST if _ANOTHER_POST.search(marked) else WORDS_BESIDE_A_POINTER
    for sentence in _sentences(marked):
        if _points_away(sentence):
            pointers += 1
        elif (own_words := own_words + len(words_of(sentence))) >= least:
            return False
    return pointers > 0 or (
        HIDDEN not in marked and has_fewer_words(_without_links(marked), WORDS_BESIDE_LINKS)
    )


def _has_enough_code(marked: str) -> bool:
    """A block of code or a formula on its own line is enough, however short."""
    return marked.count(HIDDEN) >= CODE_THAT_SAYS_ENOUGH or _HIDDEN_LINE.search(marked) is not None


def _sentences(marked: str) -> Iterator[str]:
    """A link on a line of its own is as bare as an address, and ends the sentence that leads up to it."""
    unfinished = ""
    for line in filter(None, marked.split("\n")):
        if line.lstrip(" *-").startswith(_ADDRESS) or _LINK_ALONE.match(line):
            line = unfinished + _ADDRESS + line
        elif unfinished:
            yield unfinished
        *sentences, unfinished = _SENTENCE_END.split(line)
        yield from sentences
    yield unfinished


def _points_away(sentence: str) -> bool:
    if _ADDRESS in sentence or _START not in sentence:
        return _ADDRESS in sentence
    labels = sentence.split(_START)[1:]
    return any(map(POINTER.match, labels)) or not POINTING_WORDS.isdisjoint(words_of(sentence))
