import io
import json
import random
from typing import TypedDict

import pyarrow as pa
import pytest
from pyspark.sql import functions as F

from stackcorpus.errors import StackcorpusError
from stackcorpus.release import writer
from stackcorpus.release.collection import Collection
from stackcorpus.release.folder import Draft
from stackcorpus.release.manifest import start_manifest
from stackcorpus.release.reader import read_records
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.shard_files import SUFFIXES, write_lines
from stackcorpus.release.sharding import plan_shards, task_numbers
from stackcorpus.storage import Place


def notes():
    """Made in a function, so that it reaches executors by value."""

    class Note(TypedDict):
        number: int
        link: str

    credit = {"content_license": "CC BY-SA 4.0", "attribution": {"name": None, "url": None}}
    return Collection("notes", Note, lambda note: [("notes", note | credit)])


def test_another_shape_with_splits_and_hashed_positions_is_written_and_read_back(spark, tmp_path):
    collection, settings = notes(), OutputSettings(out=tmp_path, shard_size="10KB", compression="zstd")
    rows = spark.range(1000).selectExpr(
        "IF(id < 900, 'train', 'test') AS folder",
        "xxhash64(id div 2) AS position",
        "named_struct('link', 'https://stackoverflow.com/a/1', 'number', id) AS record",
    )
    release = writer.ReleaseWriter(settings)
    ledger = {"notes": {"input": 1000, "shipped": 1000, "held_back": {}, "quarantined": {}}}
    manifest = start_manifest("notes", settings) | release.write({collection: rows}) | {"ledger": ledger}
    release.publish(manifest, {})
    assert manifest["counts"]["notes"]["licenses"] == {"notes": {"CC BY-SA 4.0": 1000}}
    assert manifest["shards"][0]["path"] == "notes/test/part-00000.jsonl.zst"
    assert max(shard["uncompressed_bytes"] for shard in manifest["shards"]) <= 10_000
    numbers = [note.number for note in read_records(spark, str(tmp_path), collection).collect()]
    assert sorted(numbers) == list(range(1000))


def test_a_site_of_many_ids_is_cut_into_bounded_ranges_that_do_not_overlap(spark):
    sizes = spark.range(1, 80_000_000, 4000).select(
        F.lit("a").alias("folder"), F.col("id").alias("position"), (F.col("id") % 9001).alias("line_bytes")
    )
    plan = plan_shards(sizes, 10_000_000)
    assert sum(shard.lines for shard in plan) == 20_000
    assert all(9_000_000 < shard.size <= 10_000_000 for shard in plan[:-1])
    ends = [end for shard in plan for pair in shard.ranges.values() for end in pair]
    assert ends == sorted(ends)


def test_small_shards_share_a_task_and_large_ones_do_not():
    assert task_numbers([1000] * 3 + [128 << 20] * 2 + [1000]) == [0, 0, 0, 1, 2, 3]


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_the_bytes_do_not_depend_on_how_the_lines_were_batched(suffix):
    chance = random.Random(1)
    lines = [f'"{chance.random()} \u2028"\n'.encode() * 20 for _ in range(5000)]
    whole, piecemeal = io.BytesIO(), io.BytesIO()
    write_lines(whole, f"a.jsonl{suffix}", [b"".join(lines)])
    write_lines(piecemeal, f"a.jsonl{suffix}", [b"".join(lines[n : n + 7]) for n in range(0, 5000, 7)])
    assert whole.getvalue() == piecemeal.getvalue()


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (lambda text: text.replace(b"1", b"2"), "does not read back"),
        (lambda text: text[: len(text) // 2], "does not read back"),
        (lambda text: text[:-5], "not JSON"),
        (lambda text: text.replace(b"https", b"ftp"), "lacks its link"),
    ],
)
def test_a_shard_that_the_store_changed_is_caught_on_reading_back(tmp_path, monkeypatch, stored, cause):
    def write_badly(file, path, chunks):
        sink = pa.BufferOutputStream()
        checksum = write_lines(sink, path, chunks)
        file.write(stored(sink.getvalue().to_pybytes()))
        return checksum

    monkeypatch.setattr(writer, "write_lines", write_badly)
    line = json.dumps({"number": 1, "link": "https://stackoverflow.com/a/1"}).encode() + b"\n"
    target = writer._Target("notes/part-00000.jsonl", None, 2, notes())
    with pytest.raises(StackcorpusError, match=cause):
        writer._write_shard(Draft(Place(str(tmp_path)), "draft"), target, iter([line, line]))
