"""Judges whether an answer stands alone, so that a model may give it as its reply to the question."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from stackcorpus.model.record import Answer, Thread
from stackcorpus.network.sites import is_meta
from stackcorpus.network.urls import target_of
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.views.phrases import (
    ADDITION,
    DEED,
    EDIT_NOTES,
    FORUM_TALK,
    LEANING,
    MISSING_IMAGE,
    NAMED_REMARK,
    POINTER,
    SAYS,
)
from stackcorpus.views.prose import HIDDEN, LABEL, TARGET, prose_of
from stackcorpus.views.words import words_of

WORDS_ON_META = 10
WORDS_BESIDE_LINKS = 20
WORDS_BESIDE_A_POINTER = 70
WORDS_FOR_AN_IMAGE = 40  # In a question. An answer with an image is never a reply.

_IMAGE = re.compile(rf"!{LABEL}{TARGET}|<img\s[^<>]*+>")
_LINK = re.compile(rf"{LABEL}{TARGET}|<https?://\S+|https?://\S+")
_URL = re.compile(r"https?://[^\s()<>\[\]]+")
_IMAGE_HOST = re.compile(r"://(?:i\.stack\.imgur\.com|i\.sstatic\.net|(?:i\.)?imgur\.com)/")
_CHAT_MESSAGE = re.compile(r"://chat\.[a-z.]+/transcript/")
_QUOTE = re.compile(r"^>.*", re.MULTILINE)
_OPENING_QUOTE = re.compile(r"(?:>(?!!).*\n?)+")
_MENTION = re.compile(r"@(?<![\w/]@)\w{2,}+(?![\w-]*/)")
_FIRST_NAME = re.compile(r"[^\W_]{3,}")
_AS_A_NAME = (
    r"(?<=[a-z,] )(?=[A-Z])(?i:NAME)\b"
    rf"|\b(?i:NAME)(?: [A-Z]\w*)?(?:['’]s| (?:has |already )?{SAYS})\b"
)


def body_reason(body: str, site: str) -> str | None:
    """Why a question's body says too little by itself."""
    if "://" not in body:
        return None
    prose, images = _IMAGE.subn(" ", prose_of(body, site))
    if images:
        words = len(words_of(_IMAGE.sub(" ", body)))
        return "rests-on-image" if words < WORDS_FOR_AN_IMAGE * images and "```" not in body else None
    return "link-only" if _is_link_only(prose) else None


def _is_link_only(prose: str) -> bool:
    rest, links = _LINK.subn(" ", prose)
    if not (links and _has_fewer_words(rest, WORDS_BESIDE_A_POINTER)):
        return False
    return _has_fewer_words(rest, WORDS_BESIDE_LINKS) or POINTER.search(prose) is not None


def _has_fewer_words(prose: str, least: int) -> bool:
    """Code and formulas always count as saying enough."""
    return HIDDEN not in prose and len(words_of(prose[: 30 * least])) < least


class ReplyJudge:
    """Knows who took part in one thread. Make it before any post is taken out."""

    def __init__(self, thread: Thread, rules: Collection[str]) -> None:
        self._thread, self._rules = thread, rules
        self._post_ids = {thread["question_id"], *(answer["answer_id"] for answer in thread["answers"])}
        self._first_answered = min((answer["creation_date"] for answer in thread["answers"]), default="")
        # People call each other by the first word of their names.
        names = (_FIRST_NAME.match(post["attribution"]["name"] or "") for _, post in posts_of_thread(thread))
        self._names = {name[0].lower() for name in names if name}

    @cached_property
    def _asked(self) -> set[str]:
        return set(words_of(f"{self._thread['title']} {self._thread['body_markdown']}"))

    def reason(self, answer: Answer) -> str | None:
        """The first rule that the answer breaks."""
        return next((rule for rule in self._broken_rules(answer) if rule in self._rules), None)

    def _broken_rules(self, answer: Answer) -> Iterator[str]:
        prose = prose_of(answer["body_markdown"], self._thread["site"])
        has_links = "://" in prose
        if has_links and (_IMAGE.search(prose) or _IMAGE_HOST.search(prose)):
            yield "rests-on-image"
        elif has_links and _is_link_only(prose):
            yield "link-only"
        elif MISSING_IMAGE.search(prose):
            yield "rests-on-image"
        asker = self._thread["attribution"]
        if answer["attribution"] == asker and any(asker.values()):
            yield "by-asker"
        # Only the author's own words count: no quotation, and no link's address.
        own = _QUOTE.sub("", prose) if ">" in prose else prose
        own = _LINK.sub(lambda link: link["label"] or "", own) if has_links else own
        lower, words = own.lower(), set(words_of(own))
        if "~~" in own or EDIT_NOTES.are_in(lower, words):
            yield "edit-note"
        if (
            LEANING.are_in(lower, words)
            or _MENTION.search(own)
            or NAMED_REMARK.are_in(own, words)
            or (answer["creation_date"] > self._first_answered and ADDITION.match(lower))
            or self._names_a_participant(own, words, answer)
            or self._quotes_someone_else(answer["body_markdown"])
            or (has_links and self._links_to_the_discussion(prose))
        ):
            yield "leans-on-thread"
        if FORUM_TALK.are_in(lower, words):
            yield "forum-talk"
        # "Done." and "I have merged the tags" are not for a model to say.
        if is_meta(self._thread["site"]) and (DEED.search(lower) or _has_fewer_words(prose, WORDS_ON_META)):
            yield "status-report"
        if prose.rstrip(" *_)").endswith("?") and not prose.rpartition("\n")[2].startswith(">"):
            yield "asks-back"

    def _names_a_participant(self, text: str, words: set[str], answer: Answer) -> bool:
        """Many names are plain words too, so one counts only where it is used as a name."""
        if not (names := words & self._names):
            return False
        others = names.difference(words_of(answer["attribution"]["name"] or "")) - self._asked
        return any(re.search(_AS_A_NAME.replace("NAME", name), text) for name in others)

    def _quotes_someone_else(self, body: str) -> bool:
        """An answer replies to its opening quotation. Without a link, that should be from the question."""
        quote = _OPENING_QUOTE.match(body)
        if not quote or "://" in body[: quote.end() + 200]:
            return False
        words = set(words_of(quote[0]))
        return len(words - self._asked) > len(words) / 3

    def _links_to_the_discussion(self, prose: str) -> bool:
        site = self._thread["site"]
        targets = map(target_of, _URL.findall(prose))
        return _CHAT_MESSAGE.search(prose) is not None or any(
            target.kind in ("user", "comment") or (target.site == site and target.id in self._post_ids)
            for target in targets
            if target
        )
