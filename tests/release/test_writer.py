import io
import json
from contextlib import contextmanager
from hashlib import sha256
from typing import TypedDict

import pytest
from pyspark.sql import functions as F

from stackcorpus.errors import StackcorpusError
from stackcorpus.release import shard_files, shard_writer, writer
from stackcorpus.release.collection import Collection
from stackcorpus.release.manifest import site_of_shard, start_manifest
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.shard_files import open_lines, stored_file
from stackcorpus.release.sharding import plan_shards, task_numbers
from stackcorpus.release.verify import check_folder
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
    numbers = []
    for shard in manifest["shards"]:
        with open_lines(Place(str(tmp_path)) / shard["path"]) as lines:
            numbers += [json.loads(line)["number"] for line in lines]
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


def test_the_shard_size_holds_when_the_estimate_is_too_low(spark, tmp_path):
    rows = spark.range(500).selectExpr(
        "'' AS folder",
        "id AS position",
        "20 AS line_bytes",
        "named_struct('link', 'https://stackoverflow.com/a/1', 'number', id) AS record",
    )
    with writer.ReleaseWriter(OutputSettings(out=tmp_path, shard_size="10KB")) as release:
        shards = release.write({notes(): rows})["shards"]
        texts = [(release.shards.draft.place / shard["path"]).read() for shard in shards]
    assert [shard["path"] for shard in shards] == [
        f"notes/part-00000{end}.jsonl" for end in ("", "_001", "_002")
    ]
    assert max(map(len, texts)) <= 10_000
    assert [json.loads(line)["number"] for line in b"".join(texts).splitlines()] == list(range(500))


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
    @contextmanager
    def writing_badly(file, compression):
        yield (sink := io.BytesIO())
        file.write(stored(sink.getvalue()))

    monkeypatch.setattr(shard_writer, "_compressing", writing_badly)
    line = json.dumps({"number": 1, "link": "https://stackoverflow.com/a/1"}).encode() + b"\n"
    with (
        writer.ReleaseWriter(OutputSettings(out=tmp_path)) as release,
        pytest.raises(StackcorpusError, match=cause),
        release.shards.open(notes(), lambda piece: "notes/part-00000") as series,
    ):
        series.add(line)
        series.add(line)


def write_notes(spark, out, numbers, keep=(), **options):
    """Site `a.com` has the numbers below 100. Returns the kept sites, and the count of notes."""
    settings = OutputSettings(out=out, overwrite=True, **options)
    rows = spark.createDataFrame([(number,) for number in numbers], "id long").selectExpr(
        "IF(id < 100, 'site=a.com', 'site=b.com') AS folder",
        "id AS position",
        "named_struct('link', 'https://stackoverflow.com/a/1', 'number', id) AS record",
    )
    with writer.ReleaseWriter(settings) as release:
        kept = release.keepable(spark, keep)
        written = release.write({notes(): rows}, kept)
        manifest = release.publish(start_manifest("notes", settings) | written | {"ledger": {}}, {})
    check_folder(Place(str(out)), manifest)
    assert all(stored_file(Place(str(out)), s["path"])["sha256"] == s["sha256"] for s in manifest["shards"])
    return [site_of_shard(shard["path"]) for shard in kept], manifest["counts"]["notes"]["records"]


def test_an_unchanged_shard_keeps_its_file_unless_it_is_damaged_or_in_another_format(spark, tmp_path):
    first, both = tmp_path / "notes/site=a.com/part-00000.jsonl", {"a.com", "b.com"}
    write_notes(spark, tmp_path, [1, 2, 100])
    written_at = first.stat().st_mtime_ns
    assert write_notes(spark, tmp_path, [1, 2, 101]) == ([], 3)
    assert write_notes(spark, tmp_path, [], keep=both) == (["a.com", "b.com"], 3)
    assert first.stat().st_mtime_ns == written_at

    first.write_text(first.read_text().replace("2", "3"))
    assert write_notes(spark, tmp_path, [1, 2], keep=both) == (["b.com"], 3)
    assert write_notes(spark, tmp_path, [1], keep=both, parquet=True) == ([], 1)


@pytest.mark.parametrize("compression", ["none", "gzip", "zstd"])
def test_a_shard_is_read_once_to_check_it_and_to_hash_it(tmp_path, monkeypatch, compression):
    read = []

    def counting(place, digest, blocks=shard_files._blocks):
        read.append(place)
        return blocks(place, digest)

    with writer.ReleaseWriter(OutputSettings(out=tmp_path, compression=compression)) as release:
        monkeypatch.setattr(shard_files, "_blocks", counting)
        with release.shards.open(notes(), lambda piece: "notes/part-00000") as series:
            for number in range(30_000):
                series.add(b'{"number":%d,"link":"https://stackoverflow.com/a/1"}\n' % number)
        (place,), (shard,) = read, series.shards
        assert (shard["bytes"], shard["sha256"]) == (len(place.read()), sha256(place.read()).hexdigest())
