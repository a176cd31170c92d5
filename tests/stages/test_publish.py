import csv
import hashlib
import json
import shutil

import jsonschema
import pyarrow as pa
import pytest

from stackcorpus import tables
from stackcorpus.errors import StackcorpusError
from stackcorpus.stages.publish import publish_threads
from support.threads import OTHER_SITE, SITE, frame, partial_row, row, shipped, thread


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_the_shards_hold_the_whole_threads_in_order_with_their_nulls(release):
    assert shipped(release.out) == release.records
    assert list(shipped(release.out)[0]) == tables.RECORD_SCHEMA.names


def test_shards_are_bounded_and_numbered(release):
    shards = sorted(release.out.glob(f"threads/site={SITE}/*"))
    assert [path.name for path in shards] == [f"part-{n:05d}.jsonl" for n in range(len(shards))]
    assert all(15_000 < path.stat().st_size <= 20_000 for path in shards[:-1])
    assert len(shards) > 3


def test_every_line_fits_the_shipped_schema(release):
    validator = jsonschema.Draft202012Validator(json.loads((release.out / "schema.json").read_text()))
    for record in shipped(release.out):
        validator.validate(record)


def test_the_manifest_describes_every_file(release):
    files, manifest = contents(release.out), release.manifest
    assert json.loads(files.pop("manifest.json")) == manifest
    listed = [*manifest["shards"], *manifest["files"], *(shard["parquet"] for shard in manifest["shards"])]
    assert {f["path"]: f["sha256"] for f in listed} == {
        n: hashlib.sha256(b).hexdigest() for n, b in files.items()
    }
    assert all(shard["lines"] == files[shard["path"]].count(b"\n") for shard in manifest["shards"])
    assert {"README.md", "schema.json", "quality/index.html", "review.html"} < files.keys()


def test_the_manifest_counts_by_site_and_licence_and_holds_the_ledger(release):
    manifest = release.manifest
    assert manifest["counts"]["threads"]["sites"][OTHER_SITE]["licenses"] == {
        "questions": {"CC BY-SA 3.0": 3},
        "answers": {"CC BY-SA 3.0": 6},
        "comments": {"CC BY-SA 3.0": 9},
    }
    held_back = {"forgotten": 1, "missing-answers": 1}
    assert manifest["ledger"]["questions"] == {
        "input": 29,
        "shipped": 27,
        "held_back": held_back,
        "quarantined": {},
    }
    assert manifest["delta_versions"]["threads"] == 0


def test_no_file_holds_a_spark_property_or_a_local_path(release):
    for name, content in contents(release.out).items():
        assert b"a-sample-secret" not in content, name
        assert str(release.out.parent).encode() not in content, name


def test_losses_are_listed_with_links_except_what_was_forgotten(release):
    def listed(name):
        lines = (release.out / "quality" / name).read_text().splitlines()
        return [(entry["link"], entry["reason"], entry["detail"]) for entry in csv.DictReader(lines)]

    detail = "2 of 3 answers; 3 of 3 comments"
    assert listed("held_back.csv") == [(f"https://{SITE}/questions/50", "missing-answers", detail)]
    assert listed("quarantined.csv") == [(f"https://{SITE}/questions/60", "no-body", "'=the cause")]


def test_the_summary_says_what_was_held_back_and_how_to_complete_it(release):
    assert "Shipped 27 threads with 54 answers and 81 comments, from 2 sites" in release.printed
    assert "Held back: 2 threads (1 forgotten, 1 missing-answers)" in release.printed
    assert "--include-partial" in release.printed
    assert "Quarantined: 1 page (1 no-body)" in release.printed


def test_overwriting_gives_the_same_lines_whatever_the_partitions_and_codec(release, tmp_path):
    out = shutil.copytree(release.out, tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    changes = {"out": str(out), "overwrite": True, "compression": "gzip", "parquet": False, "site": (SITE,)}
    scattered = release.lake.read(tables.THREADS).repartition(3, "line_bytes", "question_id")
    publish_threads(release.lake, release.settings.model_copy(update=changes), scattered)
    before = {f"{path.name}.gz": path.read_bytes() for path in release.out.glob(f"threads/site={SITE}/*")}
    assert {path.name: pa.input_stream(path).read() for path in out.glob("threads/*/*")} == before
    assert {path.name for path in out.iterdir()} == {
        *("README.md", "manifest.json", "schema.json", "quality", "threads", "notes.txt")
    }


def test_a_failed_gate_leaves_the_earlier_release_as_it_was(spark, release, tmp_path):
    out = shutil.copytree(release.out, tmp_path / "out")
    changes = {"out": str(out), "overwrite": True, "quality_out": str(tmp_path / "report")}
    with pytest.raises(StackcorpusError) as refusal:
        publish_threads(
            release.lake, release.settings.model_copy(update=changes), frame(spark, [partial_row(1)])
        )
    assert refusal.value.exit_status == 1
    assert "1 check failed" in str(refusal.value)
    assert "No thread would ship. Held back: 1 missing-answers." in str(refusal.value)
    assert "--include-partial" in str(refusal.value)
    assert str(tmp_path / "report" / "index.html") in str(refusal.value)
    assert (tmp_path / "report" / "index.html").is_file()
    assert contents(out) == contents(release.out)


def test_partial_threads_and_waivers_ship_on_request_and_the_card_says_so(spark, release, tmp_path):
    rows = [partial_row(1), row(thread(2) | {"last_edit_date": "2012-01-01T00:00:00Z"})]
    changes = {"out": str(tmp_path), "include_partial": True, "waive": ["threads.edit_order"]}
    publish_threads(release.lake, release.settings.model_copy(update=changes), frame(spark, rows))
    assert [record["question_id"] for record in shipped(tmp_path)] == [10, 20]
    card = (tmp_path / "README.md").read_text()
    assert "Partial threads: 1." in card
    assert "waived: `threads.edit_order`" in card


def test_the_card_and_the_ledger_say_what_the_filters_left_out(spark, release, tmp_path):
    rows = [row(thread(1)), row(thread(2) | {"score": -1}), row(thread(3, OTHER_SITE))]
    changes = {"out": str(tmp_path), "min_score": 0, "exclude_site": (OTHER_SITE,)}
    manifest = publish_threads(release.lake, release.settings.model_copy(update=changes), frame(spark, rows))
    assert [record["question_id"] for record in shipped(tmp_path)] == [10]
    assert manifest["ledger"]["answers"]["held_back"] == {"filtered": 4}
    assert f"- `--exclude-site` `{OTHER_SITE}`\n- `--min-score` `0`\n" in (tmp_path / "README.md").read_text()
