"""Files that Spark's Python workers write make the same tables as Spark's own writer."""

import json
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake.folder_lake import FolderLake
from stackcorpus.lake.folder_table import FolderTable
from stackcorpus.lake.parquet_files import write_file
from stackcorpus.model.site_size import SiteSize
from stackcorpus.settings import LakeSettings
from stackcorpus.spark.boundary import Mapped
from stackcorpus.spark.session import is_on_this_machine
from stackcorpus.tables import CONVERSION, RELEASED, Table

NESTED = pa.list_(pa.struct({"id": pa.int64(), "text": pa.string()}))
NOTES = Table("notes", pa.schema({"replies": NESTED, "id": pa.int64(), "site": pa.string()}), ("id", "site"))


def notes(spark, start, stop, tasks=2, table=NOTES, **constants):
    def make(rows):
        return ({"id": row["id"], "replies": [{"id": -row["id"], "text": "é"}]} for row in rows)

    made = Mapped.by_rows(spark.range(start, stop, 1, tasks), make, NOTES.schema)
    return made.shaped_as(table.schema, **constants)


def ids(lake, version=None):
    return sorted(row.id for row in lake.read(NOTES, version).collect())


def last_added(lake):
    log = max(Path(lake.location).glob("notes/_delta_log/0*.json")).read_text()
    return [action["add"] for action in map(json.loads, log.splitlines()) if "add" in action]


def is_by_spark(lake):
    return all("-c000" in file["path"] or ".c000" in file["path"] for file in last_added(lake))


@pytest.mark.parametrize("by_spark", [False, True])
def test_either_writer_appends_overwrites_and_keeps_history(lake, request, by_spark):
    if by_spark:
        request.getfixturevalue("as_on_a_cluster")
    lake.append(NOTES, [notes(lake.spark, 0, 2, tasks=4, site="a"), notes(lake.spark, 5, 6, site="b")])
    assert is_by_spark(lake) == by_spark
    statistics = [json.loads(file["stats"]) for file in last_added(lake)]
    assert sorted(s["maxValues"]["id"] for s in statistics if s["numRecords"]) == [0, 1, 5]
    assert lake.read(NOTES).where("id = 5").first().asDict(True) == {
        "replies": [{"id": -5, "text": "é"}],
        "id": 5,
        "site": "b",
    }
    first = lake.version(NOTES)
    lake.overwrite(NOTES, [notes(lake.spark, 7, 8, site="b")], where="site = 'b'")
    assert ids(lake) == [0, 1, 7]
    lake.overwrite(NOTES, [notes(lake.spark, 8, 10)])
    assert (ids(lake), ids(lake, first)) == ([8, 9], [0, 1, 5])
    lake.overwrite(NOTES, [notes(lake.spark, 0, 0)])
    assert ids(lake) == []


def test_an_overwrite_gives_the_table_the_columns_of_a_later_version(lake):
    lake.append(NOTES, [notes(lake.spark, 0, 1)])
    wider = Table("notes", NOTES.schema.remove(0).append(pa.field("extra", pa.string())), NOTES.keys)
    lake.overwrite(wider, [notes(lake.spark, 1, 2, table=wider, extra="x")])
    assert lake.read(wider).first().asDict() == {"id": 1, "site": None, "extra": "x"}
    assert (
        lake.spark.sql(f"SHOW TBLPROPERTIES {lake.sql_name(wider)} ('stackcorpus.format')").first()[1] == "2"
    )


def test_a_task_that_fails_leaves_the_table_and_its_folder_as_they_were(lake):
    def fail_after_a_row_group(batches):
        yield from batches
        yield pa.record_batch([[None], [0], ["x" * (40 << 20)]], NOTES.schema)
        raise StackcorpusError("cut off")

    lake.append(NOTES, [notes(lake.spark, 0, 2)])
    before = set(Path(lake.location).rglob("*"))
    with pytest.raises(Exception, match="cut off"):
        lake.overwrite(NOTES, [notes(lake.spark, 2, 4, tasks=1).then(fail_after_a_row_group, NOTES.schema)])
    assert set(Path(lake.location).rglob("*")) == before
    assert ids(lake) == [0, 1]


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE {0} SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
        "REPLACE TABLE {0} USING delta PARTITIONED BY (site) TBLPROPERTIES ('stackcorpus.format' = '1')"
        " AS SELECT * FROM {0}",
    ],
)
def test_a_table_whose_owner_changed_its_layout_is_left_to_spark(lake, change):
    lake.append(NOTES, [notes(lake.spark, 0, 1, site="a")])
    lake.spark.sql(change.format(lake.sql_name(NOTES)))
    assert not FolderLake(LakeSettings(lake=lake.location)).can_write(NOTES)
    lake.append(NOTES, [notes(lake.spark, 1, 2, site="b")])
    assert sorted(map(tuple, lake.read(NOTES).select("id", "site").collect())) == [(0, "a"), (1, "b")]


def add_one(table, number, mode="append"):
    batch = pa.RecordBatch.from_pylist([{"id": number}], NOTES.schema)
    table.write(lambda prefix: write_file(NOTES, prefix, [batch]), mode)


@pytest.mark.parametrize("mode", ["append", "overwrite"])
@pytest.mark.parametrize("earlier", [[], [0]])
def test_of_two_commands_at_once_the_later_is_refused_and_leaves_nothing(lake, earlier, mode):
    for number in earlier:
        add_one(FolderTable(lake.location, NOTES), number)
    slow, quick = FolderTable(lake.location, NOTES), FolderTable(lake.location, NOTES)
    add_one(quick, 1)
    with pytest.raises(StackcorpusError, match=r"Another command wrote to .*/notes meanwhile"):
        add_one(slow, 2, mode)
    assert ids(lake) == [*earlier, 1]
    assert len(list(Path(lake.location).glob("notes/*.parquet"))) == len(earlier) + 1


def test_a_checkpoint_after_sparks_leaves_no_stale_checksum(lake):
    add_one(FolderTable(lake.location, NOTES), 0)
    lake.spark.sql(f"ALTER TABLE {lake.sql_name(NOTES)} SET TBLPROPERTIES ('delta.checkpointInterval' = '2')")
    checksum = Path(lake.location, "notes/_delta_log/._last_checkpoint.crc")
    assert checksum.exists()
    add_one(FolderTable(lake.location, NOTES), 1)
    assert json.loads(checksum.with_name("_last_checkpoint").read_text())["version"] == 3
    assert not checksum.exists()
    assert ids(lake) == [0, 1]


def test_one_node_of_databricks_is_not_this_machine(spark, monkeypatch):
    assert is_on_this_machine(spark)
    monkeypatch.setenv("DATABRICKS_RUNTIME_VERSION", "17.3")
    assert not is_on_this_machine(spark)


def test_the_history_is_the_same_with_and_without_spark_also_past_a_checkpoint(lake, request):
    rows = lake.spark.sql("SELECT 'a' AS settings")
    lake.append(CONVERSION, rows)
    lake.set_properties(CONVERSION, {"delta.checkpointInterval": "3"})
    lake.delete(CONVERSION, "true")
    for _ in range(2):
        lake.append(CONVERSION, rows)
    assert list(Path(lake.location, CONVERSION.name).glob("_delta_log/*.checkpoint.parquet"))
    without_spark = lake.history(CONVERSION)
    assert without_spark[:3] == [(4, "WRITE", True), (3, "WRITE", True), (2, "DELETE", False)]
    request.getfixturevalue("as_on_a_cluster")
    assert lake.history(CONVERSION) == without_spark


@pytest.mark.parametrize("by_spark", [False, True])
def test_a_few_rows_come_back_as_they_were_written_by_either_way(lake, request, by_spark):
    first, second = (vars(SiteSize("a", kind, whole=2)) for kind in ("questions", "answers"))
    lake.append(RELEASED, RELEASED.of([first]))
    lake.append(RELEASED, lake.spark.createDataFrame(RELEASED.of([second])))
    if by_spark:
        request.getfixturevalue("as_on_a_cluster")
    assert sorted(lake.all_rows(RELEASED), key=lambda row: row["kind"]) == [second, first]
    lake.overwrite(RELEASED, RELEASED.of([second]))
    assert lake.all_rows(RELEASED) == [second]
    lake.overwrite(RELEASED, RELEASED.of([]))
    assert lake.all_rows(RELEASED) == []


def test_commands_that_append_a_few_rows_side_by_side_all_succeed(tmp_path):
    opened = [FolderTable(str(tmp_path), NOTES) for _ in range(3)]
    for number, table in enumerate(opened):
        table.write_here(NOTES.of([{"id": number}]), "append")
    assert sorted(row["id"] for row in FolderTable(str(tmp_path), NOTES).rows_having("id", ())) == [0, 1, 2]


@pytest.mark.parametrize("table", [NOTES, replace(NOTES, has_deletion_vectors=True)])
@pytest.mark.parametrize("deleted", ["id = 0", "true"])
def test_the_detail_is_the_same_with_and_without_spark(lake, request, table, deleted):
    def detail():
        *facts, features = lake.detail(table)
        return *facts, "deletionVectors" in features

    lake.append(table, [notes(lake.spark, 0, 4)])
    lake.delete(table, deleted)
    without_spark = detail()
    assert without_spark[0] == (0 if deleted == "true" else 2)
    request.getfixturevalue("as_on_a_cluster")
    assert detail() == without_spark
