"""Python's garbage collector."""

import gc


def collect_rarely() -> None:
    """Imports and rows make many small objects without cycles, which it would scan again and again."""
    gc.set_threshold(100_000)
