"""--format parquet."""

import json
import shutil
from pathlib import Path

import datasets
import pyarrow.parquet as pq
import pytest

from stackcorpus.release.reader import read_records
from stackcorpus.stages.publish import publish_threads
from support.commands import stackcorpus
from support.loaders import load_as_the_card_shows, thread_and_answer_counts
from support.threads import OTHER_SITE, SITE


@pytest.fixture(scope="module")
def out(release, tmp_path_factory):
    """It replaces a release in JSON Lines."""
    out = shutil.copytree(release.out, tmp_path_factory.mktemp("parquet") / "out")
    changes = {"out": str(out), "format": "parquet", "overwrite": True}
    publish_threads(release.lake, release.settings.model_copy(update=changes))
    return out


def test_the_release_has_the_same_threads_as_parquet_alone(out, release, spark):
    files = sorted(out.rglob("*.parquet"))
    assert [row for file in files for row in pq.read_table(file).to_pylist()] == release.records
    assert {file.parent.relative_to(out) for file in files} == {
        Path("threads", s) for s in (SITE, OTHER_SITE)
    }
    assert not list(out.rglob("*.jsonl"))
    assert read_records(spark, str(out)).where(f"site = '{OTHER_SITE}'").count() == 3
    # A reader of format 1 would take the shards for damaged JSON.
    assert json.loads((out / "manifest.json").read_text())["format_version"] == 2


def test_each_tool_loads_it_as_the_card_shows(out, release, spark, tmp_path):
    loaded = load_as_the_card_shows(out, spark, tmp_path)
    assert set(thread_and_answer_counts(loaded).values()) == {(27, 54)}
    assert list(loaded["one site"]["train"]["site"]) == [OTHER_SITE] * 3
    assert loaded["datasets"]["train"][-1]["closed_date"].isoformat() == "2013-01-01T00:00:00+00:00"


def test_verify_passes_it_and_sees_a_changed_byte(out, tmp_path):
    assert "27 records" in stackcorpus("verify", out)
    shard = next(shutil.copytree(out, tmp_path / "out").rglob("*.parquet"))
    shard.write_bytes(shard.read_bytes()[:-6] + b"\xff\xffPAR1")
    assert f"{shard.name} has changed" in stackcorpus("verify", tmp_path / "out", status=1)


def test_its_views_are_those_of_the_json_lines_and_can_be_parquet_too(out, release, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    stackcorpus("views", release.out, "--out", tmp_path / "lines")
    stackcorpus("views", out, "--out", tmp_path / "rows", "--format", "parquet")
    stackcorpus("verify", tmp_path / "rows")
    assert not list((tmp_path / "rows").rglob("*.jsonl"))
    for view in json.loads((tmp_path / "lines" / "manifest.json").read_text())["counts"]:
        lines, rows = (
            datasets.load_dataset(str(tmp_path / name), view, cache_dir=str(tmp_path / "cache"))["train"]
            for name in ("lines", "rows")
        )
        assert rows.to_list() == lines.to_list() != []
