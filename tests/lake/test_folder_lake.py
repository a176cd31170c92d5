"""What is written without Spark is what Spark would have written, and each goes on from the other."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake, folder_lake, parquet_files
from stackcorpus.lake.folder_lake import FolderLake
from stackcorpus.settings import LakeSettings
from stackcorpus.tables import Table
from support.archives import SITE, question, write_tables

NOTES = Table(
    "notes", pa.schema({"id": pa.int64(), "site": pa.string(), "note": pa.string()}), ("site", "note")
)


def part(*rows):
    rows = [dict(zip(NOTES.schema.names, row, strict=True)) for row in rows]
    schema = NOTES.schema
    return lambda: [pa.RecordBatch.from_pylist([row], schema) for row in rows]


def without_spark(location):
    return FolderLake(LakeSettings(lake=location))


def test_each_reads_and_appends_to_what_the_other_wrote(spark, tmp_path):
    lake = Lake(spark, str(tmp_path / "it's a `lake` é%20 #1?"))
    folder = without_spark(lake.location)
    assert folder.rows_having(NOTES, "note", []) == []
    folder.append_parts(NOTES, [part((1, "a", None), (2, "b", "x")), part((3, "c", None))])
    lake.append_parts(NOTES, [part((4, "d", "y"))])
    lake.delete(NOTES, "site = 'b'")
    folder.append_parts(NOTES, [part((5, "e", "z"))])
    assert sorted(row.id for row in lake.read(NOTES).collect()) == [1, 3, 4, 5]
    for reader in (lake, folder):
        assert sorted(row["id"] for row in reader.rows_having(NOTES, "note", ["id"])) == [4, 5]

    spark.sql(f"ALTER TABLE {lake.sql_name(NOTES)} SET TBLPROPERTIES ('stackcorpus.format' = '99')")
    with pytest.raises(StackcorpusError, match=r"has format 99.*Upgrade"):
        folder.append_parts(NOTES, [part((6, "f", None))])


def test_the_statistics_are_those_that_spark_keeps(spark, tmp_path, monkeypatch, as_on_a_cluster):
    monkeypatch.setattr(parquet_files, "_ROW_GROUP_BYTES", 1)
    parts = [part((1, "é", None), (2, "a", "x"), (3, None, "b")), part((4, "c", None))]

    def statistics(lake, name):
        lake.append_parts(NOTES, parts)
        log = max(tmp_path.glob(f"{name}/notes/_delta_log/0*.json")).read_text()
        added = [action["add"] for action in map(json.loads, log.splitlines()) if "add" in action]
        return sorted((json.loads(file["stats"]) for file in added), key=lambda stats: stats["numRecords"])

    assert statistics(without_spark(tmp_path / "a"), "a") == statistics(Lake(spark, str(tmp_path / "b")), "b")


@pytest.mark.parametrize("failure", [StackcorpusError, KeyboardInterrupt])
def test_a_part_that_fails_stops_the_others_and_leaves_nothing(tmp_path, monkeypatch, failure):
    monkeypatch.setattr(parquet_files, "_ROW_GROUP_BYTES", 1)
    monkeypatch.setattr(folder_lake, "CORES", 2)

    def endless():
        while True:
            yield from part((1, "a", None))()

    def failing():
        yield from part((2, "b", None))()
        raise failure("cut off")

    with pytest.raises(failure, match="cut off"):
        without_spark(tmp_path).append_parts(NOTES, [endless, failing, endless])
    assert not list((tmp_path / "notes").iterdir())


def test_a_failure_names_the_table_and_the_cause_in_one_line(tmp_path):
    lake = without_spark(tmp_path)
    (log := tmp_path / "notes" / "_delta_log").mkdir(parents=True)
    (log / f"{0:020}.json").write_text('{"protocol": {"minR')
    with pytest.raises(StackcorpusError, match=r"^[^\n]*/notes cannot be read: [^\n\x1b]*Truncated[^\n]*$"):
        lake.rows_having(NOTES, "note", [])
    shutil.rmtree(log)
    log.touch()
    with pytest.raises(StackcorpusError, match=r"^[^\n]*/notes cannot be read: [^\n\x1b]+$"):
        lake.append_parts(NOTES, [part((1, "a", None))])
    shutil.rmtree(log.parent)
    log.parent.symlink_to(tmp_path / "unmounted")
    with pytest.raises(StackcorpusError, match=r"^[^\n]*/notes cannot be written: [^\n\x1b]+$"):
        lake.append_parts(NOTES, [part((1, "a", None))])


def test_a_path_that_goes_up_from_a_link_is_one_folder(tmp_path):
    (tmp_path / "real" / "deep").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "real" / "deep")
    without_spark(tmp_path / "link" / ".." / "lake").append_parts(NOTES, [part((1, "a", "x"))])
    assert without_spark(tmp_path / "real" / "lake").rows_having(NOTES, "note", []) == [{"note": "x"}]


def test_a_dump_is_imported_without_java(tmp_path):
    dump = write_tables(tmp_path / SITE, Posts=[question(1)])
    command = [Path(sys.executable).with_name("stackcorpus"), "import", "--lake", tmp_path / "lake", dump]
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    for outcome in ("imported", "already in the lake"):
        assert f"{SITE}: {outcome}" in subprocess.check_output(command, env=environment, text=True)
