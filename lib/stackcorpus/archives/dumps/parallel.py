"""Lets the steps of reading one archive run side by side. The codecs and Arrow work outside Python's lock."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import count

from stackcorpus.spark.properties import CORES

# With more, the one thread that writes the rows cannot keep up.
THREADS = min(CORES, 8)


def in_order[Out](futures: Iterable[Future[Out]], ahead: int) -> Generator[Out, None, None]:
    """The results. `futures` is lazy, and is asked for no more than `ahead` before their turn."""
    started: deque[Future[Out]] = deque()
    try:
        for future in futures:
            started.append(future)
            if len(started) > ahead:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        for future in started:
            future.cancel()


def parallel_map[In, Out](function: Callable[[In], Out], items: Iterable[In]) -> Generator[Out, None, None]:
    with ThreadPoolExecutor(THREADS) as pool:
        yield from in_order((pool.submit(function, item) for item in items), THREADS)


def read_ahead[Out](items: Generator[Out, None, None], ahead: int = 4) -> Generator[Out, None, None]:
    """Makes the items on a thread of their own. None of them may be None."""
    with closing(items), ThreadPoolExecutor(1) as pool:
        results = in_order((pool.submit(next, items, None) for _ in count()), ahead)
        with closing(results):
            while (item := next(results)) is not None:
                yield item
