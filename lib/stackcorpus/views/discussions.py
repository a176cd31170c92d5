"""A meta site has announcements, polls and debates beside its questions. Their shape gives them away."""

from datetime import datetime, timedelta

from stackcorpus.model.record import Answer, Thread
from stackcorpus.network.sites import is_meta
from stackcorpus.views.links import with_links_marked
from stackcorpus.views.litter import COMMUNITY_BOT

_EVENT_TAGS = frozenset({"election", "site-evaluation", "community-ads", "announcements"})
_FEWEST_ENTRIES = 4
_EARLIER_VOICES = 2
_OUTVOTED = 2.5  # Times.
_PROMPTLY = timedelta(days=3)


def collects_entries(thread: Thread) -> bool:
    """Whether the answers are nominations, options to vote on, or items of a list."""
    if not is_meta(thread["site"]):
        return False
    authors = [url for answer in thread["answers"] if (url := answer["attribution"]["url"])]
    return (
        bool(thread["is_community_wiki"])
        or thread["owner"]["user_id"] == COMMUNITY_BOT
        or not _EVENT_TAGS.isdisjoint(thread["tags"])
        or (len(thread["answers"]) >= _FEWEST_ENTRIES and len(set(authors)) < len(authors))
    )


class Debate:
    """Knows the course of one thread on a meta site."""

    def __init__(self, thread: Thread) -> None:
        self._score, self._asked_at = thread["score"] or 0, thread["creation_date"]
        self._top_score = max((answer["score"] or 0 for answer in thread["answers"]), default=0)
        self._first_dates = sorted(answer["creation_date"] for answer in thread["answers"])[:_EARLIER_VOICES]
        # A bug report or a feature request asks for something even without a question mark.
        self._asks_nothing = "discussion" in thread["tags"] and {"?", "？"}.isdisjoint(
            thread["title"] + with_links_marked(thread["body_markdown"])
        )

    def is_side_remark(self, answer: Answer) -> bool:
        """Whether it reacts to an announcement, joins in late, or was passed by the question's voters."""
        return not (answer["is_accepted"] or self._is_the_response(answer)) and (
            self._asks_nothing
            or answer["creation_date"] > self._first_dates[-1]
            or 0 < (answer["score"] or 0) * _OUTVOTED <= self._score
        )

    def _is_the_response(self, answer: Answer) -> bool:
        """Whether it came first and promptly, and no other answer scores more."""
        delay = datetime.fromisoformat(answer["creation_date"]) - datetime.fromisoformat(self._asked_at)
        is_first = answer["creation_date"] == self._first_dates[0]
        return is_first and delay <= _PROMPTLY and (answer["score"] or 0) >= self._top_score
