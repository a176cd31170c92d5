"""Imports that take seconds, done while the JVM starts and plans its first queries on one core."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Thread

# Each of the thousands of calls to the JVM waits this long for its turn. Python's own is 5 ms.
_SWITCH_SECONDS = 0.0002


@contextmanager
def importing(module: str) -> Iterator[None]:
    def load() -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        with suppress(Exception):  # Whoever uses the module imports it again, and gets the error.
            import_module(module)
        sys.setswitchinterval(usual)

    loading = Thread(target=load, daemon=True)
    loading.start()
    try:
        yield
    finally:
        loading.join()
