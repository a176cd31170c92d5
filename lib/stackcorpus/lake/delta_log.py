"""What a Delta table's log shows without Spark."""

import re
from typing import Literal

from stackcorpus.storage import Place
from stackcorpus.tables import Table

Mode = Literal["append", "overwrite"]
SIGNATURE = {"userMetadata": "stackcorpus"}  # On our writes, to tell them from a user's.

_COMMIT = re.compile(r"([0-9]{20})\.json")


def commits_in_log(lake: str, table: Table) -> list[int]:
    """The versions of a table that has a path. To list them takes a small part of the time of a query."""
    log = Place(lake) / table.name / "_delta_log"
    return [int(found[1]) for name in log.files() if (found := _COMMIT.fullmatch(name))]
