"""What a Delta table's log shows without Spark."""

import re
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from stackcorpus.storage import Place
from stackcorpus.tables import Table

Mode = Literal["append", "overwrite"]
SIGNATURE = {"userMetadata": "stackcorpus"}  # On our writes, to tell them from a user's.

_COMMIT = re.compile(r"([0-9]{20})\.json")


class Commit(NamedTuple):
    version: int
    operation: str
    is_ours: bool

    @classmethod
    def of(cls, described: Mapping[str, Any]) -> "Commit":
        """From a row of the table's history, as Spark or deltalake gives it."""
        is_ours = SIGNATURE.items() <= described.items()
        return cls(described["version"], described.get("operation") or "", is_ours)


class Detail(NamedTuple):
    """Of a table's current version."""

    files: int
    size: int
    properties: Mapping[str, str]
    features: Collection[str]


def commits_in_log(lake: str, table: Table) -> list[int]:
    """The versions of a table that has a path. To list them takes a small part of the time of a query."""
    log = Place(lake) / table.name / "_delta_log"
    return [int(found[1]) for name in log.files() if (found := _COMMIT.fullmatch(name))]
