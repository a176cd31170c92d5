"""Judges whether an answer stands alone, so that a model may give it as its reply to the question."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from stackcorpus.model.record import Answer, Thread
from stackcorpus.network.sites import is_meta
from stackcorpus.network.urls import target_of
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.views.discussions import Debate, collects_entries
from stackcorpus.views.links import has_image, is_link_only, rests_on_image, with_links_marked, without_marks
from stackcorpus.views.phrases import (
    ADDITION,
    DEEDS,
    EDIT_NOTES,
    FORUM_TALK,
    LEANING,
    META_ALLUSIONS,
    NAMED_REMARK,
    PROGRESS,
    SAYS,
    THREAD_WORDS,
    speaks_of_an_image,
)
from stackcorpus.views.prose import HIDDEN, prose_of
from stackcorpus.views.words import has_fewer_words, words_of

WORDS_ON_META = 10
WORDS_ON_A_COMPLETED_REQUEST = 25  # Fewer only say that it was done, in whatever language.
WORDS_BESIDE_A_DEED = 40
WORDS_BESIDE_A_QUESTION = 15  # In a longer answer, a last question is a suggestion or an afterthought.
MENTIONS_OF_ONESELF = 5

_URL = re.compile(r"https?://[^\s()<>\[\]]+")
_CHAT_MESSAGE = re.compile(r"://chat\.[a-z.]+/transcript/")
_QUOTE = re.compile(r">(?<![^\n]>).*")
_OPENING_QUOTE = re.compile(r"(?:>(?!!).*\n?)+")
_MENTION = re.compile(r"@(?<![\w/]@)\w{2,}+(?![\w-]*/)")
_ONESELF = re.compile(r"I(?<!\wI)[ '’]")  # In small letters it is a word of many other languages.
_FIRST_NAME = re.compile(r"[^\W_]{3,}")
_AS_A_NAME = re.compile(
    r"(?<=[a-z,] )[A-Z][^\W_]*+|(?<=\b(?:by|as) )[^\W_]++"
    rf"|\b[^\W_]++(?=(?: [A-Z]\w*)?(?:['’]s| (?:has |already )?{SAYS}| has)\b)"
)


class ReplyJudge:
    """Knows who took part in one thread. Make it before any post is taken out."""

    def __init__(self, thread: Thread, rules: Collection[str]) -> None:
        self._thread, self._rules = thread, rules
        self._debate = Debate(thread) if is_meta(thread["site"]) else None
        self._collects_entries = collects_entries(thread)
        self._post_ids = {thread["question_id"], *(answer["answer_id"] for answer in thread["answers"])}
        self._first_answered = min((answer["creation_date"] for answer in thread["answers"]), default="")
        # People call each other by the first word of their names.
        names = (_FIRST_NAME.match(post["attribution"]["name"] or "") for _, post in posts_of_thread(thread))
        self._names = {name[0].lower() for name in names if name}

    @cached_property
    def _asked(self) -> set[str]:
        return set(words_of(f"{self._thread['title']} {self._thread['body_markdown']}"))

    def question_reason(self) -> str | None:
        """Why no answer at all can be a reply."""
        if "not-a-question" in self._rules and self._collects_entries:
            return "not-a-question"
        # A model that is taught to answer what it was not shown learns to make things up.
        is_unseen = rests_on_image(self._thread["body_markdown"], self._thread["site"])
        return "question-rests-on-image" if is_unseen and "question-rests-on-image" in self._rules else None

    def reason(self, answer: Answer) -> str | None:
        """The first rule that the answer breaks."""
        return next((rule for rule in self._broken_rules(answer) if rule in self._rules), None)

    def _broken_rules(self, answer: Answer) -> Iterator[str]:
        asker = self._thread["attribution"]
        if answer["attribution"] == asker and any(asker.values()):
            yield "by-asker"
        if self._debate and self._debate.is_side_remark(answer):
            yield "side-remark"
        prose = prose_of(answer["body_markdown"], self._thread["site"])
        has_links, marked = "://" in prose, with_links_marked(prose)
        if (has_links and has_image(prose)) or speaks_of_an_image(prose):
            yield "rests-on-image"
        elif is_link_only(marked):
            yield "link-only"
        # Only the author's own words count: no quotation, and no link's address.
        own = without_marks(_QUOTE.sub("", marked))
        lower, words = own.lower(), set(words_of(own))
        follows_another = answer["creation_date"] > self._first_answered
        if "~~" in own or EDIT_NOTES.are_in(lower, words):
            yield "edit-note"
        if (
            LEANING.are_in(lower, words)
            or (META_ALLUSIONS.are_in(own, words) if self._debate else THREAD_WORDS.are_in(lower, words))
            or _MENTION.search(own)
            or NAMED_REMARK.are_in(own, words)
            or (follows_another and ADDITION.match(lower))
            or self._names_a_participant(own, words, answer)
            or self._quotes_someone_else(answer["body_markdown"])
            or (has_links and self._links_to_the_discussion(prose))
        ):
            yield "leans-on-thread"
        if FORUM_TALK.are_in(lower, words):
            yield "forum-talk"
        # What became of the matter, and the author's own part in it, are not for a model to tell.
        is_completed = "status-completed" in self._thread["tags"]
        if self._debate and (
            _is_shorter(prose, WORDS_ON_A_COMPLETED_REQUEST if is_completed else WORDS_ON_META)
            or (DEEDS.are_in(lower, words) and (follows_another or _is_shorter(prose, WORDS_BESIDE_A_DEED)))
            or len(_ONESELF.findall(own)) >= MENTIONS_OF_ONESELF
            or PROGRESS.are_in(lower, words)
        ):
            yield "status-report"
        if own.rstrip(" *_)").endswith("?") and has_fewer_words(own, WORDS_BESIDE_A_QUESTION):
            yield "asks-back"

    def _names_a_participant(self, text: str, words: set[str], answer: Answer) -> bool:
        """Many names are plain words too, so one counts only where it is used as a name."""
        if not (names := words & self._names):
            return False
        others = names.difference(words_of(answer["attribution"]["name"] or "")) - self._asked
        return bool(others) and not others.isdisjoint(map(str.lower, _AS_A_NAME.findall(text)))

    def _quotes_someone_else(self, body: str) -> bool:
        """An answer replies to its opening quotation. Without a link, that should be from the question."""
        quote = _OPENING_QUOTE.match(body)
        if not quote or "://" in body[: quote.end() + 200]:
            return False
        words = set(words_of(quote[0]))
        return len(words - self._asked) > len(words) / 3

    def _links_to_the_discussion(self, prose: str) -> bool:
        site = self._thread["site"]
        urls = (url for url in _URL.findall(prose) if site in url) if site in prose else ()
        return _CHAT_MESSAGE.search(prose) is not None or any(
            target.kind in ("user", "comment") or (target.site == site and target.id in self._post_ids)
            for target in map(target_of, urls)
            if target
        )


def _is_shorter(prose: str, words: int) -> bool:
    """Code and formulas always count as saying enough."""
    return HIDDEN not in prose and has_fewer_words(prose, words)
