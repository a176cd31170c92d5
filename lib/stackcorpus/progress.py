"""What long work shows: progress on standard error, results on standard output."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from threading import Thread
from typing import NamedTuple

from rich.console import Console
from rich.filesize import decimal
from rich.status import Status
from rich.text import Text

# A Databricks job runs inside IPython, where Rich would draw HTML that the job's log never gets.
console = Console(
    stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True, force_jupyter=False
)

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 30.0


class Amount(NamedTuple):
    done: int
    total: int
    unit: str  # A plural, such as "tasks" or "bytes".
    spark_stage: int | None = None  # A step may need several, so one's time left is not the step's.


def say(text: str) -> None:
    console.print(text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def step(name: str) -> Iterator[list[str]]:
    """Show how far a step is while it runs, then how long it took and whatever it put in the list."""
    results: list[str] = []
    with ExitStack() as ending:
        _steps.append(running := _Step(name))
        ending.callback(_steps.remove, running)
        if _steps[0] is running:  # One line shows the innermost of all steps.
            status = ending.enter_context(console.status(Text(name)))
            Thread(target=_show, args=(running, status), daemon=True).start()
        yield results
    say(f"{': '.join([name, *results])} ({time.monotonic() - running.started:.1f} s)")


def report(done: int, total: int, unit: str) -> None:
    """Say how far the current step is, from any thread. Work that Spark does needs no such call."""
    for running in _steps[-1:]:
        running.reported = Amount(done, total, unit)


def follow(spark_stages: Callable[[], Iterable[Amount]]) -> None:
    """Name what to ask about a step that does not `report`."""
    global _spark_stages
    _spark_stages = spark_stages


@dataclass(eq=False)
class _Step:
    name: str
    reported: Amount | None = None
    started: float = field(default_factory=time.monotonic)
    first_seen: dict[Hashable, tuple[float, int]] = field(default_factory=dict)

    def look(self, now: float) -> str:
        amounts = [self.reported] if self.reported else list(_spark_stages())
        for amount in amounts:
            self.first_seen.setdefault(amount[1:], (now, amount.done))
        if not amounts:
            return f"{self.name}: running for {_duration(now - self.started)}"
        amount = max(amounts, key=lambda amount: (amount.done > 0, amount.total - amount.done))
        text = f"{self.name}: {_share(amount)}"
        since, done_then = self.first_seen[amount[1:]]
        if not done_then < amount.done < amount.total:
            return f"{text}, running for {_duration(now - self.started)}"
        left = (now - since) * (amount.total - amount.done) / (amount.done - done_then)
        return f"{text}, about {_duration(left)} left{'' if amount.spark_stage is None else ' in this pass'}"


_steps: list[_Step] = []
_spark_stages: Callable[[], Iterable[Amount]] = list


def _show(outermost: _Step, status: Status) -> None:
    """On a terminal, as a line that changes. In a log, as a line now and then."""
    logged = outermost.started
    while outermost in (steps := _steps.copy()):
        status.update(Text(text := steps[-1].look(now := time.monotonic())))
        if not console.is_interactive and now - logged >= _SECONDS_BETWEEN_LOG_LINES:
            say(text)
            logged = now
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _share(amount: Amount) -> str:
    done, total, unit, _ = amount
    words = f"{decimal(done)} of {decimal(total)}" if unit == "bytes" else f"{done:,} of {total:,} {unit}"
    return f"{words} ({100 * done // max(1, total)}%)"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
