import json

import jsonschema
import pyarrow as pa
import pytest

from stackcorpus import tables
from stackcorpus.errors import UsageError
from stackcorpus.model.shapes import json_schema
from stackcorpus.release.card import thread_card
from stackcorpus.release.collection import THREADS, threads_with
from stackcorpus.release.manifest import as_json, start_manifest
from stackcorpus.release.reader import read_records
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.writer import ReleaseWriter
from support.commands import stackcorpus
from support.loaders import load_as_the_card_shows, thread_and_answer_counts
from support.threads import frame, row

ADDED = pa.schema(
    [
        pa.field("quality", pa.float64(), metadata={"comment": "From a | b,\n# a model."}),
        ("review_date", pa.string()),
        ("topics", pa.list_(pa.string())),
        ("language", pa.struct({"code": pa.string(), "is_sure": pa.bool_(), "rank": pa.int32()})),
    ]
)
EXPRESSIONS = (
    "IF(question_id = 10, NULL, 1e10 / 3) AS quality",
    "'last week' AS review_date",
    "array('a', NULL) AS topics",
    "IF(question_id = 10, NULL, named_struct('code', 'en', 'is_sure', true, 'rank', 1)) AS language",
)
VALUES = {
    "quality": 1e10 / 3,
    "review_date": "last week",
    "topics": ["a", None],
    "language": {"code": "en", "is_sure": True, "rank": 1},
}


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_added_columns_ship_and_every_reader_takes_them(release, spark, tmp_path, format):
    out, collection = tmp_path / "out", threads_with(ADDED)
    settings = OutputSettings(out=out, format=format)
    rows = frame(spark, map(row, release.records)).selectExpr(
        "concat('site=', site) AS folder",
        "question_id AS position",
        f"struct({', '.join([*tables.RECORD_SCHEMA.names, *EXPRESSIONS])}) AS record",
    )
    with ReleaseWriter(settings) as writer:
        manifest = release.manifest | start_manifest("threads", settings) | writer.write({collection: rows})
        files = {"README.md": thread_card(manifest), "schema.json": as_json(json_schema(collection.shape))}
        writer.publish(manifest, files)

    records = [each.asDict(recursive=True) for each in read_records(spark, str(out)).collect()]
    assert release.records[-1] | VALUES in records
    for record in records:
        jsonschema.validate(record, json.loads((out / "schema.json").read_text()))
    assert "| `quality` | number or null | From a \\| b, # a model. |" in (out / "README.md").read_text()
    loaded = load_as_the_card_shows(out, spark, tmp_path / "cache")
    assert set(thread_and_answer_counts(loaded).values()) == {(27, 54)}
    assert VALUES.items() <= loaded["datasets"]["train"][-1].items()
    if format == "jsonl":
        stackcorpus("verify", out)
        stackcorpus("views", out, "--out", tmp_path / "views")


def test_no_added_column_gives_the_usual_record():
    assert threads_with(pa.schema([])) is THREADS


@pytest.mark.parametrize(
    ("name", "kind", "remedy"),
    [
        ("Title", pa.string(), "Rename"),
        ("a`b", pa.string(), "Rename"),
        ("seen", pa.timestamp("us"), "Cast"),
        ("matrix", pa.list_(pa.list_(pa.int64())), "Cast"),
        ("inner", pa.struct({"raw": pa.binary()}), "Cast"),
    ],
)
def test_a_column_that_cannot_ship_is_named(name, kind, remedy):
    with pytest.raises(UsageError, match=f"{name}.*{remedy}"):
        threads_with(pa.schema([(name, kind)]))
