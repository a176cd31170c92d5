"""Every HTTP request of a task passes here: it is counted against the allowance, and paced."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable

MAX_SLOWDOWN = 16
_POLL_SECONDS = 0.2


class Pacer:
    def __init__(self, allowance: int, seconds: float, interval: Callable[[str], float]) -> None:
        self.deadline = time.time() + seconds
        self._allowance = allowance
        self._interval = interval
        self._next_at: dict[str, float] = defaultdict(float)
        self._slowdown: dict[str, float] = defaultdict(lambda: 1.0)
        self._redirects_waiting: Counter[str] = Counter()
        self._turn = threading.Condition()

    @property
    def is_open(self) -> bool:
        return self._allowance > 0 and time.time() < self.deadline

    def enter(self, site: str, *, is_redirect: bool = False) -> bool:
        """Wait for the site's turn. A redirect goes first, and also after the deadline: it is half done."""
        with self._turn:
            self._redirects_waiting[site] += is_redirect
            try:
                while self._allowance > 0 and (is_redirect or self.is_open):
                    wait = self._next_at[site] - time.time()
                    if wait <= 0 and (is_redirect or not self._redirects_waiting[site]):
                        self._allowance -= 1
                        self._next_at[site] = time.time() + self._interval(site) * self._slowdown[site]
                        self._slowdown[site] = max(1, self._slowdown[site] * 0.95)
                        return True
                    self._turn.wait(min(wait, _POLL_SECONDS) if wait > 0 else _POLL_SECONDS)
                return False
            finally:
                self._redirects_waiting[site] -= is_redirect
                self._turn.notify_all()

    def rest(self, site: str, until: float) -> None:
        with self._turn:
            self._next_at[site] = max(self._next_at[site], until)

    def slow_down(self, site: str, until: float) -> None:
        """The site said that we are too fast: rest, then come back slower."""
        self.rest(site, until)
        with self._turn:
            self._slowdown[site] = min(MAX_SLOWDOWN, self._slowdown[site] * 2)

    def end_round(self) -> None:
        self.deadline = min(self.deadline, time.time())

    def shut(self) -> None:
        with self._turn:
            self._allowance = 0
