"""The driver stamps results with the version of its own code, so the executors must have that code too."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from pyspark import cloudpickle

from stackcorpus.errors import StackcorpusError

# Another version of one of these may give other text. The other libraries only carry it.
TEXT_LIBRARIES = ("cmarkgfm", "markdownify", "selectolax")


def only_with_this_code[Given, Made](task: Callable[[Given], Made]) -> Callable[[Given], Made]:
    """`task`, for sending to executors. One that has other code fails before it does any work."""
    # Other code might fail to unpickle it, with an error that would hide the cause.
    expected, pickled = installed_code(), cloudpickle.dumps(task)

    def checked(given: Any) -> Any:  # It is pickled whole, so it names nothing of this module.
        try:
            from stackcorpus.spark.same_code import installed_code  # The executor's own.

            found = installed_code()
        except ImportError:
            found = {}
        if other := [name for name in expected if found.get(name) != expected[name]]:
            raise StackcorpusError(
                f"An executor's {other[0]} differs from the driver's. Install the same on both (for "
                "spark-submit, `make dist` renews environment.tar.gz), and run the command again."
            )
        return pickle.loads(pickled)(given)

    return checked


@cache
def installed_code() -> dict[str, str]:
    digest = hashlib.sha256()
    for file in _files_below(files("stackcorpus")):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return {"stackcorpus": digest.hexdigest()} | {name: version(name) for name in TEXT_LIBRARIES}


def _files_below(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if not entry.name.startswith((".", "__pycache__")):
            yield from _files_below(entry) if entry.is_dir() else [entry]
