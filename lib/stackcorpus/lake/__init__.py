"""The Delta tables, in a folder, on an object store or in a catalogue's schema."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from stackcorpus.lake.delta_log import SIGNATURE, Commit, Detail, Mode, commits_in_log
from stackcorpus.model.arrow_rows import Row
from stackcorpus.settings import LakeSettings, is_catalog_schema, is_folder
from stackcorpus.spark.boundary import Mapped, frame_of, spark_schema, union_of
from stackcorpus.spark.session import is_on_this_machine, sees_our_path, spark_session
from stackcorpus.storage import Place
from stackcorpus.tables import (
    FORMAT_VERSION,
    RAW_DUMPS,
    RAW_PAGES,
    RENAMED_SINCE_FORMAT_1,
    Table,
)

if TYPE_CHECKING:
    from stackcorpus.lake.folder_table import FolderTable

_NO_TABLE_AT_PATH = re.compile(r"DELTA_MISSING_DELTA_TABLE|DELTA_PATH_DOES_NOT_EXIST|PATH_NOT_FOUND")
_FOLDER_IN_THE_WAY = re.compile(r"TABLE_OR_VIEW_ALREADY_EXISTS|DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION")
_SPARE_FILES = 100
_SMALL_FILE_BYTES = 16 << 20

Part = Callable[[], Iterable[pa.RecordBatch]]  # Makes one task's rows.
# Each `Mapped` has the table's schema. An Arrow table is a few rows that the driver has.
type Rows = DataFrame | list[Mapped] | pa.Table


def sql_text(text: str) -> str:
    """A SQL string literal, for the conditions that Delta takes only as text."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _renaming(columns: Collection[str]) -> dict[str, str]:
    """SQL for the columns in which format 1 may call a site by its old name."""
    renamed = {name: name for name in ("site", "url") if name in columns}
    for old, new in RENAMED_SINCE_FORMAT_1.items():
        renamed = {
            name: f"regexp_replace({sql}, '^(https://)?{old}[.]', '$1{new}.')"
            for name, sql in renamed.items()
        }
    return renamed


class Appendable(Protocol):
    """What an import of dumps needs. `Lake` does it with Spark, and `FolderLake` without."""

    def rows_having(self, table: Table, column: str, others: Sequence[str]) -> list[Row]:
        """The few rows that have a value in `column`."""

    def append_parts(self, table: Table, parts: Sequence[Part]) -> None:
        """Make the parts side by side, and add them in one commit."""

    def with_spark(self) -> "Lake": ...


@dataclass
class Lake:
    spark: SparkSession
    location: str
    _formats: dict[str, int] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.location = LakeSettings(lake=self.location).lake

    def with_spark(self) -> "Lake":
        return self

    @cached_property
    def folder(self) -> Place | None:
        """The lake's files, unless only Spark can reach them: in a catalogue, on HDFS, or by its own keys."""
        if is_catalog_schema(self.location):
            return None
        if is_folder(self.location):
            return Place(self.location) if sees_our_path(self.spark, self.location) else None
        return place if (place := Place(self.location)).is_reachable() else None

    def sql_name(self, table: Table) -> str:
        if is_catalog_schema(self.location):
            return ".".join(map(_quoted, [*self.location.split("."), table.name]))
        return f"delta.{_quoted(f'{self.location}/{table.name}')}"

    def exists(self, table: Table) -> bool:
        """Whether the table is there. One that a later stackcorpus wrote is refused."""
        if table.name not in self._formats and self._is_stored(table):
            self._formats[table.name] = self._stored_format(table)
        return table.name in self._formats

    def _stored_format(self, table: Table) -> int:
        if self._on_disk(table):
            return FORMAT_VERSION
        shown = self.spark.sql(f"SHOW TBLPROPERTIES {self.sql_name(table)}").collect()
        return table.stored_format(self.location, dict(shown))

    def is_of_an_older_format(self, table: Table) -> bool:
        return self.exists(table) and self._formats[table.name] < FORMAT_VERSION

    def read(self, table: Table, version: int | None = None) -> DataFrame:
        """The table now, or at a Delta version. One that was never written reads as empty."""
        if not self.exists(table):
            return frame_of(self.spark, [], table.schema)
        as_of = "" if version is None else f" VERSION AS OF {version:d}"
        rows = self.spark.sql(f"SELECT * FROM {self.sql_name(table)}{as_of}")
        stored = set(rows.columns)
        added = {
            f.name: F.lit(None).cast(f.dataType) for f in spark_schema(table.schema) if f.name not in stored
        }
        if self.is_of_an_older_format(table):
            added |= {name: F.expr(sql) for name, sql in _renaming(stored).items()}
        return rows.withColumns(added) if added else rows

    def rows_having(self, table: Table, column: str, others: Sequence[str]) -> list[Row]:
        if not self.exists(table):
            return []
        if stored := self._on_disk(table):
            return stored.rows_having(column, others)
        rows = self.read(table).where(F.col(column).isNotNull()).select(column, *others)
        return list(rows.toArrow().to_pylist())

    def all_rows(self, table: Table) -> list[Row]:
        """Of a small table, whose first column always has a value."""
        first, *others = table.schema.names
        return self.rows_having(table, first, others)

    def version(self, table: Table) -> int | None:
        if not self.exists(table):
            return None
        if self._is_on_this_disk():
            return max(commits_in_log(self.location, table))
        return int(self.spark.sql(f"DESCRIBE HISTORY {self.sql_name(table)} LIMIT 1").collect()[0].version)

    def history(self, table: Table) -> list[Commit]:
        """The commits that the log still has, newest first."""
        if stored := self._on_disk(table):
            return stored.history()
        described = self.spark.sql(f"DESCRIBE HISTORY {self.sql_name(table)}")
        return [Commit.of(row.asDict()) for row in described.collect()]

    def detail(self, table: Table) -> Detail:
        if stored := self._on_disk(table):
            return stored.detail()
        row = self.spark.sql(f"DESCRIBE DETAIL {self.sql_name(table)}").collect()[0]
        return Detail(row.numFiles, row.sizeInBytes, row.properties, row.tableFeatures)

    def append(self, table: Table, rows: Rows) -> None:
        self._write(table, rows, "append")

    def append_parts(self, table: Table, parts: Sequence[Part]) -> None:
        def make(numbers: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for number in (number for batch in numbers for number in batch["id"].to_pylist()):
                yield from parts[number]()

        self.append(table, [Mapped(self.spark.range(0, len(parts), 1, len(parts)), make, table.schema)])

    def overwrite(self, table: Table, rows: Rows, where: str | None = None) -> None:
        """Replace the table, or the rows that fit a SQL condition, in one commit."""
        self._write(table, rows, "overwrite", where)

    def replace(self, table: Table, rows: Rows, where: str, *, has_old: bool, has_others: bool) -> None:
        """Put `rows` in the place of those that fit `where`, by the cheapest write that does it."""
        if not has_others:
            self.overwrite(table, rows)
        elif has_old:
            self.overwrite(table, rows, where)
        else:
            self.append(table, rows)
            self.compact_if_fragmented(table)

    def delete(self, table: Table, where: str) -> None:
        if self.exists(table):
            self.spark.sql(f"DELETE FROM {self.sql_name(table)} WHERE {where}").collect()

    def drop(self, table: Table) -> None:
        """Remove the table with all its files. Where only Spark reaches those, `clean` frees them."""
        self._formats.pop(table.name, None)
        if is_catalog_schema(self.location):
            self.spark.sql(f"DROP TABLE IF EXISTS {self.sql_name(table)}").collect()
        elif self.folder is None:
            self.delete(table, "true")
        elif (folder := self.folder / table.name).exists():
            filesystem, path = folder.resolve()
            filesystem.delete_dir(path)

    def compact(self, table: Table) -> None:
        if self.exists(table):
            self.spark.sql(f"OPTIMIZE {self.sql_name(table)}").collect()

    def compact_if_fragmented(self, table: Table) -> None:
        """For a table that each run adds a few files to. It is quick to ask, and rarely needed."""
        if self.exists(table):
            detail = self.detail(table)
            if detail.files > _SPARE_FILES + detail.size // _SMALL_FILE_BYTES:
                self.compact(table)

    def _write(self, table: Table, rows: Rows, mode: Mode, where: str | None = None) -> None:
        if isinstance(rows, list) and not rows:
            rows = table.of([])
        if isinstance(rows, DataFrame):
            self._write_frame(table, rows, mode, where)
        elif not where and (stored := self._on_disk(table)):
            (stored.write_in_workers if isinstance(rows, list) else stored.write_here)(rows, mode)
        elif isinstance(rows, list):
            self._write_frame(table, union_of(rows), mode, where)
        else:
            self._write_frame(
                table, frame_of(self.spark, rows.to_pylist(), table.schema).coalesce(1), mode, where
            )

    def _on_disk(self, table: Table) -> "FolderTable | None":
        """The table, if Python can read and write its files without Spark."""
        if not self._is_on_this_disk():
            return None

        from stackcorpus.lake.folder_table import FolderTable

        stored = FolderTable(self.location, table)
        return stored if stored.is_plain() else None

    def _write_frame(self, table: Table, rows: DataFrame, mode: Mode, where: str | None) -> None:
        rows = rows.select(*(F.col(f.name).cast(f.dataType) for f in spark_schema(table.schema)))
        if not self.exists(table):
            self._create(table, rows)
            return
        # To overwrite the whole table also replaces its columns.
        if where or mode == "append" or self.is_of_an_older_format(table):
            self.upgrade(table)
        writer = rows.write.format("delta").mode(mode).options(**SIGNATURE)
        if where:
            writer = writer.option("replaceWhere", where)
        elif mode == "overwrite":
            writer = writer.option("overwriteSchema", True)
        if is_catalog_schema(self.location):
            writer.saveAsTable(self.sql_name(table))
        else:
            writer.save(f"{self.location}/{table.name}")

    def set_properties(self, table: Table, properties: Mapping[str, str]) -> None:
        pairs = ", ".join(f"{sql_text(name)} = {sql_text(value)}" for name, value in properties.items())
        self.spark.sql(f"ALTER TABLE {self.sql_name(table)} SET TBLPROPERTIES ({pairs})").collect()

    def upgrade(self, table: Table) -> None:
        """Bring a table of an older format up to today's. The stamp comes last, so a kill is harmless."""
        stored = self.spark.sql(f"SELECT * FROM {self.sql_name(table)}").columns
        if added := [f for f in spark_schema(table.schema) if f.name not in stored]:
            columns = ", ".join(f"{_quoted(f.name)} {f.dataType.simpleString()}" for f in added)
            self.spark.sql(f"ALTER TABLE {self.sql_name(table)} ADD COLUMNS ({columns})").collect()
        if self.is_of_an_older_format(table):
            if renaming := _renaming(stored):
                values = ", ".join(f"{name} = {sql}" for name, sql in renaming.items())
                self.spark.sql(
                    f"UPDATE {self.sql_name(table)} SET {values} WHERE site != {renaming['site']}"
                ).collect()
            self.set_properties(table, table.format_properties)
            self._formats[table.name] = FORMAT_VERSION

    def _create(self, table: Table, rows: DataFrame) -> None:
        """One commit holds the first rows and the format stamp, so no table is ever without it."""
        schema = self.sql_name(table).rpartition(".")[0]
        # Someone who was given only a schema may be refused even the IF NOT EXISTS form.
        if is_catalog_schema(self.location) and not self.spark.catalog.databaseExists(schema):
            self.spark.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}").collect()
        writer = rows.writeTo(self.sql_name(table)).using("delta")
        for name, value in table.properties.items():
            writer = writer.tableProperty(name, value)
        try:
            writer.create()
        except AnalysisException as error:
            if not _FOLDER_IN_THE_WAY.search(str(error)) or self._is_stored(table):
                raise
            writer.createOrReplace()  # A first write that failed left a folder with no commit in it.
        self._formats[table.name] = FORMAT_VERSION

    def _is_stored(self, table: Table) -> bool:
        if self._is_on_this_disk():
            return bool(commits_in_log(self.location, table))
        try:
            return self.spark.catalog.tableExists(self.sql_name(table))
        except AnalysisException as error:
            if _NO_TABLE_AT_PATH.search(str(error)):
                return False
            raise

    def _is_on_this_disk(self) -> bool:
        """Python can then read and write the files itself, which is quicker than asking Spark."""
        return is_folder(self.location) and is_on_this_machine(self.spark)


def open_lake(settings: LakeSettings, *, create: bool = False) -> Lake:
    """The lake that a command names. A local path is checked before Spark starts."""
    settings.check_lake(create=create)
    lake = Lake(spark_session(settings, settings.lake), settings.lake)
    if not (create or lake._is_on_this_disk() or lake.exists(RAW_PAGES) or lake.exists(RAW_DUMPS)):
        raise settings.no_lake_error()
    return lake
