import json
import os
import re
import runpy
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from stackcorpus.errors import UsageError
from stackcorpus.stages.forget import run_forget
from stackcorpus.stages.settings import ForgetSettings
from support.review import review_lake, shipped_threads

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def location(spark, tmp_path_factory):
    return review_lake(spark, tmp_path_factory, assembled=True).location


@pytest.fixture
def run_locally(monkeypatch, capsys):
    def run(name, **values):
        for key, value in values.items():
            monkeypatch.setenv(f"STACKCORPUS_{key.upper()}", str(value))
        capsys.readouterr()
        runpy.run_path(str(NOTEBOOKS / name))
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.py")), ids=lambda path: path.name)
def test_each_is_in_databricks_format_and_asks_for_a_lake(path, run_locally):
    assert path.read_text().startswith("# Databricks notebook source\n")
    assert not re.search(r"(from|import) stackcorpus\.", path.read_text())
    with pytest.raises(UsageError, match="STACKCORPUS_LAKE"):
        run_locally(path.name, lake="")


def test_sample_review_with_the_names_that_databricks_provides(location, tmp_path):
    typed = {
        "lake": location,
        "site": "stackoverflow.com, math.stackexchange.com",
        "threads": "3",
        "seed": "7",
    }
    typed["samples"] = str(tmp_path)
    widgets = SimpleNamespace(
        text=lambda name, default, label: typed.setdefault(name, default), get=typed.get
    )
    pages = []
    names = {"dbutils": SimpleNamespace(widgets=widgets), "displayHTML": pages.append}
    runpy.run_path(str(NOTEBOOKS / "sample_review.py"), names)

    [release] = tmp_path.iterdir()
    threads = shipped_threads(release)
    assert len(threads) == 3
    assert {site for site, _ in threads} == {"stackoverflow.com", "math.stackexchange.com"}
    assert max(len(thread["answers"]) for thread in threads.values()) == 105
    assert json.loads((release / "sample.json").read_text())["settings"]["seed"] == 7
    assert pages == [(release / "review.html").read_text()]


def test_corpus_quality(location, run_locally):
    printed = run_locally("corpus_quality.py", lake=location, site="math.stackexchange.com")
    assert "of the threads can ship" in printed
    rows = [line.replace(" ", "") for line in printed.splitlines()]
    assert {"|threads.answers_complete|true|", "|answers|31+|1|", "|year|2012|1|"} <= set(rows)
    assert "100.00%  (108 of 108)" in printed


@pytest.mark.slow
def test_rerun_transform_shows_what_changed_since_last_month_and_runs_a_step(location, run_locally, tmp_path):
    lake = shutil.copytree(location, tmp_path / "lake")
    run_forget(ForgetSettings(lake=lake, urls=["https://stackoverflow.com/a/900000102"]))
    for commit in lake.glob("threads/_delta_log/*"):  # Delta dates a version by its file.
        os.utime(commit, (0, time.time() - 20 * 86_400))
    printed = run_locally("rerun_transform.py", lake=lake, out=tmp_path / "own")
    threads = shipped_threads(tmp_path / "own").values()
    assert {(t["answer_count"] > 0, t["question_length"] == len(t["body_markdown"])) for t in threads} == {
        (True, True)
    }
    assert "|stackoverflow.com|changed|[answer_count, answers_total, answers_included, answers]|1" in printed
    assert "is not shown" in printed and "If you keep the loop" not in printed
