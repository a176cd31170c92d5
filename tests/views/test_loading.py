import os
import subprocess

import datasets
import pytest

from stackcorpus.cli import main
from stackcorpus.views.command import run_views
from stackcorpus.views.settings import ViewsSettings
from support.views import answer, thread, write_release


def assert_loads(out, manifest, cache):
    for view in manifest["counts"]:
        loaded = datasets.load_dataset(str(out), view, cache_dir=str(cache))
        splits = manifest["views"][view]["splits"]
        assert loaded.num_rows == {
            name: split["records"] for name, split in splits.items() if split["records"]
        }


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


def test_datasets_loads_views_with_empty_splits_and_a_shard_of_nulls(spark, tmp_path):
    nameless = thread(1, site="askubuntu.com", tags=[], score=None, attribution={"name": None, "url": None})
    release = write_release(tmp_path / "release", [nameless, thread(2, [answer(3)], title="2020-01-01")])
    out = tmp_path / "views"
    manifest = run_views(ViewsSettings(release=release, out=out, test_percent=0, parquet=True))
    assert list(manifest["counts"]) == ["pretrain", "retrieval", "sft"]
    assert_loads(out, manifest, tmp_path / "cache")


@pytest.mark.slow
def test_views_of_the_real_dumps_verify_and_load(spark, real_data, tmp_path):
    lake, release, out = (str(tmp_path / name) for name in ("lake", "release", "views"))
    main(["import", "--lake", lake, str(real_data / "dumps")])
    main(["build", "--lake", lake, "--out", release])
    manifest = run_views(ViewsSettings(release=release, out=out, comments=True))
    main(["verify", out])
    assert len(manifest["counts"]) == 4
    assert_loads(out, manifest, tmp_path / "cache")


TRAINING = """
import sys

import datasets
from sentence_transformers import (
    SentenceTransformer, SentenceTransformerTrainer, SentenceTransformerTrainingArguments
)
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

views, out = sys.argv[1:]
pairs = datasets.load_dataset(views, "retrieval", cache_dir=out).select_columns(["anchor", "positive"])
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
before = model.encode("A question")
arguments = SentenceTransformerTrainingArguments(
    out, max_steps=3, per_device_train_batch_size=8, save_strategy="no", report_to="none", use_cpu=True
)
loss = MultipleNegativesRankingLoss(model)
result = SentenceTransformerTrainer(model, arguments, pairs["train"], loss=loss).train()
assert result.global_step == 3 and result.training_loss > 0
assert (model.encode("A question") != before).any()
"""


@pytest.mark.slow
def test_sentence_transformers_trains_on_the_retrieval_view(spark, tmp_path):
    if not (python := os.environ.get("STACKCORPUS_TRAINING_PYTHON")):
        pytest.skip("STACKCORPUS_TRAINING_PYTHON names no Python with sentence-transformers")
    threads = [thread(n, [answer(100 + n)], duplicate_of=[n - 1] * (n % 2)) for n in range(2, 20)]
    release = write_release(tmp_path / "release", threads)
    run_views(ViewsSettings(release=release, out=tmp_path / "views", view=["retrieval"]))
    subprocess.run([python, "-c", TRAINING, tmp_path / "views", tmp_path / "training"], check=True)
