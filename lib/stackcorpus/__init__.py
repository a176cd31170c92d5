"""Stack Exchange threads as a corpus for language models. docs/python.md describes the names here."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "run": "cli",
    "Corpus": "review.corpus",
    "Notebook": "review.notebook",
    "read_records": "release.reader",
    "to_markdown": "markdown",
    "parse_page": "pages",
    "StackcorpusError": "errors",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts at once.
    if name not in _HOMES:
        raise AttributeError(f"module 'stackcorpus' has no attribute {name!r}")
    return getattr(import_module(f"stackcorpus.{_HOMES[name]}"), name)
