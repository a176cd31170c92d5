"""One task's part of a round: threads that fetch, and one loop that decides what goes next. No Spark."""

import heapq
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import count

from stackcorpus.captures import Capture
from stackcorpus.crawl.api.attempts import ApiAttempt
from stackcorpus.crawl.api.protocol import SECONDS_BETWEEN_CALLS, ApiTransport
from stackcorpus.crawl.api.work import ApiWork
from stackcorpus.crawl.frontier.robots import Permission
from stackcorpus.crawl.frontier.threads import ThreadWork
from stackcorpus.crawl.frontier.work import Work
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.crawl.transport.attempts import Attempt
from stackcorpus.crawl.transport.credentials import Token
from stackcorpus.crawl.transport.failures import Streak, schedule_retry
from stackcorpus.crawl.transport.judge import failed
from stackcorpus.crawl.transport.pacer import Pacer
from stackcorpus.crawl.transport.transports import Crawlbase, Direct, Transport

GRACE_SECONDS = 15  # How long a round waits for its stragglers, unless good replies are slower.
RETRIES_PER_SLOT = 5  # With more than this waiting, nothing new starts.
_HOLD_A_SLOT = ("rate-limited", "straggler")


@dataclass
class Share:
    batch_id: str
    settings: FetchSettings
    token: Token | None
    permission: Permission
    works: list[Work]
    slots: int
    allowance: int
    tasks: int = 1
    streak: Streak = field(default_factory=Streak)
    # Sites with no thread in the lake: what their listings show can be fetched at once.
    new_sites: frozenset[str] = frozenset()


def longest_round(settings: FetchSettings) -> float:
    return settings.round_seconds + max(GRACE_SECONDS, settings.timeout)


def _transport(settings: FetchSettings, token: Token | None) -> Transport:
    if settings.via == "api":
        return ApiTransport(settings.endpoint, settings.timeout, token)
    if token:
        return Crawlbase(settings.endpoint, settings.timeout, token)
    return Direct(settings.endpoint, settings.timeout)


class Task:
    def __init__(self, share: Share) -> None:
        self._share = share
        self._settings = settings = share.settings
        self._pacer = Pacer(share.allowance, settings.round_seconds, self._interval)
        self._transport = _transport(settings, share.token)
        self._backlog: deque[Work] = deque()
        self._ready: deque[Attempt] = deque()
        self._waiting: list[tuple[float, int, bool, Attempt]] = []  # Due time, order, holds a slot.
        self._flying: dict[Future[Capture | None], Attempt] = {}
        self._queued: set[str] = set()
        self._known = {work.key for work in share.works}
        self._order = count()
        self._grace: float = GRACE_SECONDS

    def rows(self) -> Iterator[Capture]:
        works, permission = self._share.works, self._share.permission
        sites = dict.fromkeys(work.site for work in works)
        pool = ThreadPoolExecutor(self._share.slots)
        try:
            yield from self._run([work for work in works if work.comes_first], pool)
            if all(map(permission.knows, sites)):
                yield from self._run([work for work in works if not work.comes_first], pool)
        finally:
            self._pacer.shut()
            pool.shutdown(wait=False)

    def _interval(self, site: str) -> float:
        if self._settings.via == "api":
            return SECONDS_BETWEEN_CALLS
        permission, is_direct = self._share.permission, self._settings.via == "direct"
        if permission.has_consent and not is_direct:
            return 0
        return max(is_direct / self._settings.rate, permission.crawl_delay(site)) * self._share.tasks

    def _run(self, works: Iterable[Work], pool: ThreadPoolExecutor) -> Iterator[Capture]:
        for work in works:
            if work.setbacks:
                self._enqueue(work)  # At once, as a pause from the last round may still bind.
            else:
                self._backlog.append(work)
        while True:
            while self._pacer.is_open and (attempt := self._next_attempt()):
                future = pool.submit(attempt.run, self._transport, self._pacer, self._share.permission)
                self._flying[future] = attempt
            now, cutoff = time.time(), self._pacer.deadline + self._grace
            due = self._waiting[0][0] if self._waiting and self._pacer.is_open else float("inf")
            if not self._flying:
                is_held_up = self._pacer.is_open and (self._ready or self._backlog)
                if due >= self._pacer.deadline and not is_held_up:
                    return
                time.sleep(max(0, min(due, self._pacer.deadline) - now))
            elif now >= cutoff:
                yield from self._abandon_stragglers()
            else:
                done, _ = wait(self._flying, min(due, cutoff) - now, FIRST_COMPLETED)
                for future in done:
                    attempt = self._flying.pop(future)
                    if result := future.result():
                        yield from self._settle(attempt, result)

    def _next_attempt(self) -> Attempt | None:
        while self._waiting and self._waiting[0][0] <= time.time():
            self._ready.appendleft(heapq.heappop(self._waiting)[-1])
        held = sum(holds_slot for _, _, holds_slot, _ in self._waiting)
        if len(self._flying) + held >= self._share.slots:
            return None
        while self._backlog and not self._ready and len(self._waiting) < RETRIES_PER_SLOT * self._share.slots:
            self._enqueue(self._backlog.popleft())
        return self._ready.popleft() if self._ready else None

    def _enqueue(self, work: Work) -> None:
        for request in work.wanted():
            if request.url in self._queued:
                continue
            self._queued.add(request.url)
            attempt = ApiAttempt(work, request) if isinstance(work, ApiWork) else Attempt(work, request)
            setback = work.setbacks.get(request.url)
            if not (setback and setback.retry_at):
                self._ready.append(attempt)
                continue
            due = setback.retry_at.timestamp()
            heapq.heappush(self._waiting, (due, next(self._order), setback.reason in _HOLD_A_SLOT, attempt))
            if setback.reason == "rate-limited" and self._settings.via == "direct":
                self._pacer.slow_down(work.site, due)

    def _abandon_stragglers(self) -> Iterator[Capture]:
        """The server may go on working on them, so each keeps its slot until it has timed out."""
        self._pacer.shut()
        while self._flying:
            _, attempt = self._flying.popitem()
            if attempt.requests:
                attempt.retry_after = attempt.sent_at + self._settings.timeout - time.time()
                yield from self._settle(attempt, failed("straggler: no reply by the end of the round"))

    def _settle(self, attempt: Attempt, result: Capture) -> list[Capture]:
        share, row = self._share, attempt.row(result, self._share.batch_id)
        if row["outcome"] == "failed":
            schedule_retry(row, attempt.retry_after, self._settings)
        else:
            self._grace = max(self._grace, min(2 * (time.time() - attempt.sent_at), self._settings.timeout))
        attempt.work.record(row)
        rows = [*attempt.further_rows(row), row]
        for each in rows:
            share.streak.add(each)
        if attempt.work.comes_first and not row.get("stop"):
            row["stop"] = share.permission.learn(row)
        elif not row.get("stop"):
            row["stop"] = share.streak.reason_to_stop(rows, len(self._flying), share.slots)
        if rest_until := row.get("rest_until"):
            self._pacer.rest(attempt.work.host, rest_until.timestamp())
        elif self._settings.via == "direct" and attempt.retry_after and not row.get("retry_at"):
            self._pacer.rest(attempt.work.host, time.time() + attempt.retry_after)  # Also after a last try.
        if row.get("stop"):
            self._pacer.end_round()
        self._queued.discard(row["url"])
        self._enqueue(attempt.work)
        if attempt.work.site in share.new_sites:
            self._adopt(attempt.work.site, row)
        return rows

    def _adopt(self, site: str, row: Capture) -> None:
        for listed in row.get("listed") or ():
            work = ThreadWork(site, listed["question_id"])
            if work.key not in self._known:
                self._known.add(work.key)
                self._backlog.append(work)
