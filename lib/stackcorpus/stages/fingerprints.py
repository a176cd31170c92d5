"""A stage's version is a hash of its code and libraries, so nobody has to remember to raise it."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable

_SHARED = ("network/sites.py", "network/urls.py", "network/licenses.py", "model/posts.py", "tables.py")


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def parser_version() -> str:
    return _of_code(("pages", "stages/parse.py"), ("selectolax",))


def dump_reader_version() -> str:
    return _of_code(("archives",), ())


def converter_version() -> str:
    return _of_code(("markdown", "network", "stages/convert.py"), ("selectolax", "markdownify", "cmarkgfm"))


def assembler_version() -> str:
    own = _of_code(("threads", "model", "stages/license.py", "stages/assemble.py"), ())
    return fingerprint(own, parser_version(), dump_reader_version(), converter_version())


@cache
def _of_code(paths: tuple[str, ...], libraries: tuple[str, ...]) -> str:
    sources = [text for path in (*paths, *_SHARED) for text in _sources(files("stackcorpus").joinpath(path))]
    return fingerprint(sources, [version(library) for library in libraries])


def _sources(entry: Traversable) -> Iterator[bytes]:
    if entry.is_dir():
        for child in sorted(entry.iterdir(), key=lambda child: child.name):
            yield from _sources(child)
    elif entry.name.endswith((".py", ".tsv")):
        yield entry.read_bytes()
