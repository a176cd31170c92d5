"""Which commands may use a lake at the same time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from pyspark.sql import functions as F

from stackcorpus.lake import Lake, open_lake
from stackcorpus.settings import LakeSettings, is_folder
from stackcorpus.spark.boundary import frame_of
from stackcorpus.spark.lock import Claim, ClaimFiles, Claims, claimed
from stackcorpus.storage import Place
from stackcorpus.tables import LOCKS

# A crawl takes weeks, and writes only raw rows. An export reads one fixed version of the threads.
_BESIDE_A_WRITER = ("fetch", "export")
# On S3, Delta would let one of two simultaneous commits to a table overwrite the other.
_WRITE_ONE_TABLE = ({"fetch", "import"}, {"export"})
_HELD: ContextVar[frozenset[str]] = ContextVar("held", default=frozenset())


@contextmanager
def holding(lake: Lake | LakeSettings, command: str) -> Iterator[None]:
    """Refuses a second writer. A stage within a command that holds the lake needs no hold of its own."""
    location = lake.location if isinstance(lake, Lake) else lake.lake
    if location in _HELD.get():
        yield
        return

    def is_rival(other: str) -> bool:
        if location.startswith(("s3:", "s3a:")) and {command, other} in _WRITE_ONE_TABLE:
            return True
        return (
            command == other == "fetch"
            or "clean" in (command, other)
            or {command, other}.isdisjoint(_BESIDE_A_WRITER)
        )

    with claimed(_claims(lake, location), location, command, is_rival):
        before = _HELD.set(_HELD.get() | ({location} if is_rival("build") else set()))
        try:
            yield
        finally:
            _HELD.reset(before)


def is_running(lake: Lake, command: str) -> bool:
    claims = ((Claim.named(name), at) for name, at in _claims(lake, lake.location).times().items())
    return any(
        claim and claim.purpose == command and claim.is_alive(time.time() - at) for claim, at in claims
    )


def _claims(lake: Lake | LakeSettings, location: str) -> Claims:
    if isinstance(lake, LakeSettings):
        if is_folder(location) and not lake.may_be_elsewhere():
            return ClaimFiles(Place(location))
        lake = open_lake(lake, create=True)
    return ClaimFiles(lake.folder) if lake.folder else _ClaimRows(lake)


@dataclass(frozen=True)
class _ClaimRows:
    """For a lake whose files only Spark reaches. Rows are only appended, since appends never conflict."""

    lake: Lake

    def renew(self, name: str) -> None:
        self._append(name, is_removed=False)

    def remove(self, name: str) -> None:
        self._append(name, is_removed=True)

    def times(self) -> dict[str, float]:
        claims = (
            self.lake.read(LOCKS)
            .groupBy("name")
            .agg(F.max("at").alias("at"), F.max("is_removed").alias("gone"))
        )
        return dict(claims.where(~F.col("gone")).select("name", "at").collect())

    def _append(self, name: str, is_removed: bool) -> None:
        row = frame_of(self.lake.spark, [{"name": name, "is_removed": is_removed}], LOCKS.schema)
        self.lake.append(LOCKS, row.withColumn("at", F.current_timestamp().cast("double")))
