"""A stage's version is a hash of its code and libraries, so nobody has to remember to raise it.

The code is the stage's module and all that it imports. Only its `Syntax` counts, so that mending a comment or
a message does not make a lake's posts stale.
"""

import hashlib
import re
from functools import cache, reduce
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from operator import truediv

from stackcorpus.spark.same_code import TEXT_LIBRARIES
from stackcorpus.stages.syntax import Syntax

PARSER = "stackcorpus.stages.parse"
DUMP_READER = "stackcorpus.archives.dump_posts"
CONVERTER = "stackcorpus.stages.convert"
ASSEMBLER = "stackcorpus.stages.assemble"
LICENSER = "stackcorpus.stages.license"
_STAGES = (PARSER, DUMP_READER, CONVERTER, LICENSER, ASSEMBLER)

# These store rows, start Spark or read options, and decide nothing about what a row holds.
_PLUMBING = re.compile(r"stackcorpus\.(lake\b.*|.*\b(errors|fingerprints|progress|same_code|\w*settings))")


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def assembler_version() -> str:
    return fingerprint(*map(version_of, _STAGES))


def names_used_by(stage: str) -> set[str]:
    """Our modules and the libraries that a stage imports, however indirectly. Other stages are left out."""
    used, waiting = set(), [stage]
    while waiting:
        used.add(name := waiting.pop())
        if module := _module(name):
            imports = set(map(_home_of, module.imports)).difference(used, _STAGES)
            waiting += (imported for imported in imports if not _PLUMBING.fullmatch(imported))
    return used


@cache
def version_of(stage: str) -> str:
    used = names_used_by(stage)
    code = sorted(fingerprint(module.words) for module in map(_module, used) if module)
    return fingerprint(code, [version(library) for library in TEXT_LIBRARIES if library in used])


def _home_of(name: str) -> str:
    """Our module that is or defines `name`, or else the library."""
    return next(filter(_source_file, (name, name.rpartition(".")[0])), name.partition(".")[0])


@cache
def _module(name: str) -> Syntax | None:
    return Syntax(*found) if (found := _source_file(name)) else None


def _source_file(name: str) -> tuple[Traversable, str] | None:
    package, *path = name.split(".")
    if package == "stackcorpus":
        for *folders, stem in ([*path, "__init__"], path):
            if ((folder := reduce(truediv, folders, files(package))) / f"{stem}.py").is_file():
                return folder, f"{stem}.py"
    return None
