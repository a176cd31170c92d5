"""Every table of the lake."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from stackcorpus.captures import Capture
from stackcorpus.errors import StackcorpusError
from stackcorpus.model.account import Account
from stackcorpus.model.crawl_run import CrawlRun
from stackcorpus.model.dump_row import DumpRow
from stackcorpus.model.posts import Origin, Post
from stackcorpus.model.record import Thread
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.model.site_size import SiteSize
from stackcorpus.network.sites import RENAMED

# Format 2 adds columns and renames two sites. `Lake` reads an older table as if it had been upgraded,
# and upgrades it before its next write.
FORMAT_VERSION = 2
RENAMED_SINCE_FORMAT_1 = {name: RENAMED[name] for name in ("materials", "br")}
_FORMAT_PROPERTY = "stackcorpus.format"


@dataclass(frozen=True)
class Table:
    name: str
    schema: pa.Schema
    keys: Sequence[str] = ()  # The only columns on which Delta keeps statistics.
    has_deletion_vectors: bool = False  # Deleting a few large rows then marks them, and rewrites no file.

    @property
    def format_properties(self) -> dict[str, str]:
        """What an upgrade sets. It leaves the statistics, which a table's owner may have changed."""
        vectors = {"delta.enableDeletionVectors": "true"} if self.has_deletion_vectors else {}
        return {_FORMAT_PROPERTY: str(FORMAT_VERSION), **vectors}

    @property
    def properties(self) -> dict[str, str]:
        name, value = ("StatsColumns", ",".join(self.keys)) if self.keys else ("NumIndexedCols", "0")
        return {**self.format_properties, f"delta.dataSkipping{name}": value}

    def of(self, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
        """A few rows, for a `Lake` to write."""
        return pa.Table.from_pylist(list(rows), self.schema)

    def stored_format(self, lake: str, stored_properties: Mapping[str, str]) -> int:
        """Refuses a stranger's table, and one that a later stackcorpus wrote."""
        stamp = stored_properties.get(_FORMAT_PROPERTY)
        if stamp is None:
            raise StackcorpusError(f"{self.name} in {lake} was not written by stackcorpus.")
        if int(stamp) > FORMAT_VERSION:
            raise StackcorpusError(
                f"The lake {lake} has format {stamp}, and this stackcorpus reads up to "
                f"{FORMAT_VERSION}. Upgrade stackcorpus."
            )
        return int(stamp)


@dataclass
class Parsed:
    parser_version: str


@dataclass
class Converted:
    body_markdown: str | None
    conversion_fault: str | None
    round_trip_ok: bool | None  # None outside the sample.
    converter_version: str | None  # None until `convert` has run.


@dataclass
class Assembled:
    assembler_version: str


@dataclass
class ForgetRequest:
    site: str
    kind: str  # question, answer, comment, user (the name alone) or user-posts
    id: int
    erased_at: str | None
    # What is known of a user. It outlasts their name and their posts, which a newer dump may lack.
    name_digests: list[str] | None  # They find the name in a text.
    thread_ids: list[int] | None  # Where they posted.
    post_ids: list[int] | None  # With user-posts, their questions and answers.
    comment_ids: list[int] | None


@dataclass
class Remembered:
    settings: str  # JSON.


@dataclass
class LockRow:
    name: str
    at: float
    is_removed: bool


POST_SCHEMA = arrow_schema(Origin, Post)  # What every source gives to `convert`.
RECORD_SCHEMA = arrow_schema(Thread)

RAW_PAGES = Table(
    "raw_pages",
    arrow_schema(Capture),
    keys=("batch_id", "site", "kind", "outcome"),
    has_deletion_vectors=True,
)
POSTS = Table("posts", arrow_schema(Origin, Post, Parsed, Converted), keys=("batch_id",))
THREADS = Table("threads", arrow_schema(Thread, Account, Assembled), keys=("site", "question_id"))
FORGOTTEN = Table("forgotten", arrow_schema(ForgetRequest))
RELEASED = Table("released", arrow_schema(SiteSize))
PREPARED = Table("prepared", THREADS.schema)  # What an own step or --redact made, while it is being exported.
CONVERSION = Table("conversion_settings", arrow_schema(Remembered))
LOCKS = Table("locks", arrow_schema(LockRow))  # Only in a catalogue. Elsewhere a lock is a file.

# Partitions would make Spark sort every body before it writes. A file mostly holds one table of
# one site as it is, so the statistics skip as much.
RAW_DUMPS = Table(
    "raw_dumps", arrow_schema(DumpRow), keys=("batch_id", "site", "dump_table", "note", "problem")
)

# The rows of superseded pages, without their bodies.
RETIRED = Table("crawl_retired", pa.schema(f for f in RAW_PAGES.schema if f.name != "body"), RAW_PAGES.keys)
RUNS = Table("crawl_runs", arrow_schema(CrawlRun))

# Those that outlast a command.
TABLES = (RAW_PAGES, RAW_DUMPS, POSTS, THREADS, FORGOTTEN, CONVERSION, RELEASED, RETIRED, RUNS)
