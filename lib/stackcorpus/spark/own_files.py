"""Where stackcorpus keeps its own files: Spark's jars, and the log that keeps stack traces off the screen."""

import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path, user_log_path


def cached(name: str) -> Path:
    """A place for a download. A read-only image may have it in the user's cache already."""
    folder = user_cache_path("stackcorpus")
    return (folder if os.path.exists(folder / name) else _writable(folder)) / name


def process_log() -> Path:
    return _writable(user_log_path("stackcorpus")) / f"{os.getpid()}.log"


def _writable(folder: Path) -> Path:
    """In a container, as in Spark's own image, the user often has no home to write to."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else _temporary_home(Path(tempfile.gettempdir()))


@cache
def _temporary_home(parent: Path) -> Path:
    folder = parent / f"stackcorpus-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    # Jars are code, so they never come from a folder that another user made.
    return folder if folder.lstat().st_uid == os.getuid() else Path(tempfile.mkdtemp(dir=parent))
