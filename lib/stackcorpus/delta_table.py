"""What is known of a Delta table without reading it: its shape, its format stamp and its versions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from stackcorpus.errors import StackcorpusError
from stackcorpus.storage import Place

Mode = Literal["append", "overwrite"]

FORMAT_VERSION = 1
_FORMAT_PROPERTY = "stackcorpus.format"
_COMMIT = re.compile(r"([0-9]{20})\.json")


@dataclass(frozen=True)
class Table:
    name: str
    schema: pa.Schema
    keys: Sequence[str] = ()  # The only columns on which Delta keeps statistics.

    @property
    def properties(self) -> dict[str, str]:
        stamp = {_FORMAT_PROPERTY: str(FORMAT_VERSION)}
        if self.keys:
            return stamp | {"delta.dataSkippingStatsColumns": ",".join(self.keys)}
        return stamp | {"delta.dataSkippingNumIndexedCols": "0"}

    def require_our_format(self, lake: str, stored_properties: Mapping[str, str]) -> None:
        stamp = stored_properties.get(_FORMAT_PROPERTY)
        if stamp is None:
            raise StackcorpusError(f"{self.name} in {lake} was not written by stackcorpus.")
        if int(stamp) > FORMAT_VERSION:
            raise StackcorpusError(
                f"The lake {lake} has format {stamp}, and this stackcorpus reads up to "
                f"{FORMAT_VERSION}. Upgrade stackcorpus."
            )


def commits_in_log(lake: str, table: Table) -> list[int]:
    """The versions of a table that has a path. To list them takes a small part of the time of a query."""
    log = Place(lake) / table.name / "_delta_log"
    return [int(found[1]) for name in log.files() if (found := _COMMIT.fullmatch(name))]
