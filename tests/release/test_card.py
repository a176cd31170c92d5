from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pandas
import pytest

from stackcorpus.model.record import Thread
from stackcorpus.model.shapes import field_tables
from support.loaders import load_as_the_card_shows, thread_and_answer_counts
from support.threads import OTHER_SITE, SITE


@pytest.fixture(scope="module")
def loaded(release, spark, tmp_path_factory):
    return load_as_the_card_shows(release.out, spark, tmp_path_factory.mktemp("cache"))


def test_each_tool_finds_every_thread_and_answer(loaded):
    assert thread_and_answer_counts(loaded) == dict.fromkeys(
        ("datasets", "duckdb", "pandas", "spark"), (27, 54)
    )
    assert list(loaded["one site"]["train"]["site"]) == [OTHER_SITE] * 3
    assert {each.site for each in loaded["spark"].select("site").collect()} == {SITE, OTHER_SITE}


def test_datasets_keeps_the_text_and_the_time_zone(loaded, release):
    last = loaded["datasets"]["train"][-1]
    assert last["body_markdown"] == release.records[-1]["body_markdown"]
    assert last["closed_date"] == datetime(2013, 1, 1, tzinfo=UTC)
    assert last["answers"][0]["comments"][0]["creation_date"] == datetime(2012, 6, 27, 13, 51, 36, tzinfo=UTC)


def test_the_parquet_folder_loads_as_it_is(release, spark):
    folder = str(release.out / "parquet" / "threads")
    assert pandas.read_parquet(folder)["question_id"].tolist() == [r["question_id"] for r in release.records]
    assert duckdb.read_parquet(f"{folder}/*").aggregate("count(*)").fetchall()[0] == (27,)
    assert spark.read.parquet(folder).where(f"site = '{SITE}'").count() == 24


def test_the_card_gives_the_licence_mix(release):
    card = (release.out / "README.md").read_text()
    assert "| [CC BY-SA 3.0](https://creativecommons.org/licenses/by-sa/3.0/) | 27 | 54 | 81 |" in card


def test_the_field_reference_is_current():
    page = (Path(__file__).parents[2] / "docs" / "record.md").read_text()
    tables = field_tables(Thread)
    assert page.endswith(tables), f"Replace the tables in docs/record.md with:\n\n{tables}"
