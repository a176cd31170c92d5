"""Python's garbage collector."""

import gc
import sys
from functools import cache


def collect_rarely() -> None:
    """Imports and rows make many small objects without cycles, which it would scan again and again."""
    gc.set_threshold(100_000)


def spare_imports() -> None:
    """Spark collects after every task, and would scan all that the worker has imported each time."""
    _freeze_once_for(len(sys.modules))


@cache
def _freeze_once_for(modules: int) -> None:
    gc.freeze()
