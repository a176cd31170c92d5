"""The driver's loop: size a round, reserve it, run it, take in its rows."""

import math
import time
from dataclasses import replace
from itertools import count

from stackcorpus.captures import Capture
from stackcorpus.crawl.budget import Budget
from stackcorpus.crawl.frontier.queue import Frontier, seconds_until_due
from stackcorpus.crawl.frontier.work import Work
from stackcorpus.crawl.meter import Meter
from stackcorpus.crawl.rounds import run_round, tasks_at_once
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.crawl.task import Share
from stackcorpus.crawl.transport.credentials import Token
from stackcorpus.crawl.transport.failures import Streak
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.progress import console, say
from stackcorpus.tables import RAW_PAGES

SLOTS_PER_TASK = 50
MAX_ROUND_REQUESTS = 100_000
ROUNDS_BETWEEN_COMPACTIONS = 240  # Each round leaves a file, and a run can last for weeks.
MAX_FRUITLESS_ROUNDS = 3


class Crawler:
    def __init__(self, lake: Lake, settings: FetchSettings, budget: Budget, frontier: Frontier) -> None:
        self._lake = lake
        self._settings = settings
        self._budget = budget
        self._frontier = frontier
        self._streak = Streak()
        self._round_requests = math.ceil(settings.slots * max(10, 2 * settings.round_seconds))
        self._lost_rounds = 0
        self._has_earlier_pages = lake.exists(RAW_PAGES)
        self.may_have_superseded = self._has_earlier_pages
        self.meter = Meter()

    def run(self, token: Token | None) -> bool:
        """Returns whether it came to the end of the work, and not of --max-requests."""
        rounds = count(1)
        while works := self._frontier.next_works(self._round_requests, self._settings.slots):
            if (allowance := self._allowance()) <= 0:
                return False
            allowance = self._frontier.limit(allowance)
            if pause := max(seconds_until_due(works), self._frontier.not_before - time.time()):
                with console.status(f"Waiting {pause:.0f} s before the next try"):
                    time.sleep(pause)
            with console.status("Fetching"):
                batch_id = self._budget.reserve(allowance, self.meter.rate)
                rows = run_round(self._lake, self._shares(batch_id, token, works, allowance))
            self._take_in(rows)
            if next(rounds) % ROUNDS_BETWEEN_COMPACTIONS == 0:
                self._lake.compact(RAW_PAGES)
        return True

    def _allowance(self) -> int:
        settings = self._settings
        if settings.max_requests is None:
            return self._round_requests
        left = settings.max_requests - self._budget.spent
        # A kill forfeits the whole reservation, so one round never holds most of a large budget.
        return min(self._round_requests, left, max(2 * settings.concurrency, left // 4))

    def _shares(self, batch_id: str, token: Token | None, works: list[Work], allowance: int) -> list[Share]:
        settings, frontier = self._settings, self._frontier
        tasks = settings.tasks or math.ceil(settings.slots / SLOTS_PER_TASK)
        if tasks > 1 and not settings.tasks:
            tasks = min(tasks, tasks_at_once(self._lake))  # A task that waits for a core idles its slots.
        # Nothing may start before robots.txt is read, and tasks cannot tell each other that it is.
        must_wait = any(work.comes_first for work in works)
        tasks = 1 if must_wait else min(tasks, settings.slots, len(works), allowance)
        return [
            Share(
                batch_id=batch_id,
                settings=settings.model_copy(update={"api_key": None, "spark": {}}),
                token=token,
                permission=frontier.permission,
                works=works[task::tasks],
                slots=len(range(task, settings.slots, tasks)),
                allowance=len(range(task, allowance, tasks)),
                tasks=tasks,
                streak=replace(self._streak),
                new_sites=frontier.new_sites,
            )
            for task in range(tasks)
        ]

    def _take_in(self, rows: list[Capture]) -> None:
        requests = sum(row["requests"] or 0 for row in rows)
        self._budget.settle(requests)
        self._frontier.replay(rows)
        self.meter.add(rows)
        urls = [row["url"] for row in rows if row["outcome"] != "failed"]
        self.may_have_superseded |= self._has_earlier_pages or len(set(urls)) < len(urls)
        self._has_earlier_pages = True
        for row in rows:
            self._streak.add(row)
        say(self.meter.line(self._frontier.pending_requests()))
        if stop := next((row["stop"] for row in rows if row["stop"]), None):
            raise StackcorpusError(stop)
        self._lost_rounds = self._lost_rounds + 1 if rows and not any(row["site"] for row in rows) else 0
        if self._lost_rounds >= MAX_FRUITLESS_ROUNDS:
            raise StackcorpusError(
                "The executors failed in three rounds in a row. Spark's log has the cause."
            )
        if requests >= 0.9 * self._round_requests:
            self._round_requests = min(MAX_ROUND_REQUESTS, 2 * self._round_requests)
