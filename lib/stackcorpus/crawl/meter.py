"""A run's running totals, and the line of progress after each round."""

import time
from collections import Counter, deque
from datetime import timedelta

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier.walks import PAGE_SIZE
from stackcorpus.crawl.frontier.work import reason_of
from stackcorpus.progress import counted

_RECENT_ROUNDS = 10
_SITES_NAMED = 3
_PAGES = ("listing", "question", "answers", "comments")
_NOUNS = {
    "robots": "robots.txt file",
    "listing": "listing",
    "question": "question",
    "answers": "answer page",
    "comments": "comment list",
    "api": "API request",
}


def by_kind(counts: Counter[str]) -> str:
    return ", ".join(counted(counts[kind], noun) for kind, noun in _NOUNS.items() if counts[kind]) or "none"


def retried_and_billed(retries: int, billed: int) -> str:
    return f"{retries:,} {'retry' if retries == 1 else 'retries'}, {billed:,} billed"


def time_left(requests: float, rate: float | None) -> str:
    return f", about {timedelta(seconds=round(requests / rate))} left" if requests and rate else ""


class Meter:
    def __init__(self) -> None:
        self.done: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.requests = self.retries = self.billed = 0
        self._marks = deque([(time.monotonic(), 0)], maxlen=_RECENT_ROUNDS)
        self._sites: Counter[str] = Counter()

    def add(self, rows: list[Capture]) -> None:
        self._sites = Counter(row["site"] for row in rows if row["site"])
        for row in rows:
            self.requests += row["requests"] or 0
            self.billed += row["billed"] or 0
            self.retries += (row["attempt"] or 1) > 1
            if row["outcome"] == "ok" and row["kind"] in _PAGES:
                self.done[row["kind"]] += 1
            # A request by id that was given up counts by its questions.
            elif row["outcome"] == "failed" and not row["retry_at"] and (row["walk"] or row["question_id"]):
                self.failed[row["kind"] or ""] += 1
                self.reasons[reason_of(row)] += 1
        self._marks.append((time.monotonic(), self.requests))

    @property
    def rate(self) -> float | None:
        (start, before), (end, after) = self._marks[0], self._marks[-1]
        return (after - before) / (end - start) if after > before else None

    def line(self, pending: Counter[str]) -> str:
        requests_per_question = max(1, self.requests / max(self.done["question"], PAGE_SIZE))
        sites = [site for site, _ in self._sites.most_common(_SITES_NAMED)]
        others = len(self._sites) - len(sites)
        return (
            f"{', '.join(sites)}{f' and {others} more' if others else ''}: done {by_kind(self.done)}; "
            f"pending {by_kind(pending)}; failed {by_kind(self.failed)}; "
            f"{retried_and_billed(self.retries, self.billed)}, {self.rate or 0:.1f} requests/s"
            f"{time_left(pending.total() * requests_per_question, self.rate)}"
        )
