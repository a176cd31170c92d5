import json
from uuid import uuid4

import jsonschema
import pytest
from pyspark.sql import functions as F

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.stages.commands import run_export
from stackcorpus.stages.export_settings import ExportSettings
from stackcorpus.stages.own_step import require_no_new_posts, with_step
from stackcorpus.stages.preparation import collection_for
from support.commands import stackcorpus, threads_in
from support.threads import frame, partial_row, row, store_as_current, thread


def curate(threads):
    return (
        threads.where("question_id != 20")
        .withColumn("answers", F.expr("filter(answers, answer -> answer.answer_id != 31)"))
        .withColumn(
            "answers", F.transform("answers", lambda a: a.withField("comments", F.slice(a.comments, 1, 0)))
        )
        .withColumn("title", F.upper("title"))
        # It differs each time that Spark evaluates it.
        .withColumn("draw", F.udf(lambda: uuid4().hex).asNondeterministic()())
        .withColumn("status", F.expr("named_struct('rank', 1, 'shares', array(0.5f, float('NaN')))"))
        .withMetadata("status", {"comment": "How good it is."})
    )


def test_a_step_drops_changes_and_adds_and_the_release_accounts_for_it(lake, tmp_path):
    (tmp_path / "lake" / "raw_pages").mkdir(parents=True)
    store_as_current(lake, [*(row(thread(n)) for n in (1, 2, 3)), partial_row(4)])
    own = tmp_path / "own.toml"
    own.write_text('[[threads]]\ntype = "expect_column_values_to_not_be_null"\ncolumn = "draw"')
    out = tmp_path / "out"
    run_export(ExportSettings(lake=lake.location, out=out, expectations=own), curate)

    first, third = threads_in(out)
    assert (first["title"], first["status"]) == ("A TITLE", {"rank": 1, "shares": [0.5, None]})
    assert (first["accepted_answer_id"], third["accepted_answer_id"], third["answer_count"]) == (11, None, 1)
    assert third["answers"][0]["comments_total"] == 0
    manifest = json.loads((out / "manifest.json").read_text())
    counts = {
        kind: (entry["input"], entry["shipped"], entry["held_back"].get("own-step"))
        for kind, entry in manifest["ledger"].items()
    }
    assert [counts[kind] for kind in ("questions", "answers", "comments")] == [
        (4, 2, 1),
        (8, 3, 3),
        (12, 2, 7),
    ]
    assert "2 of 3 answers" in (out / "quality" / "held_back.csv").read_text()
    jsonschema.validate(first, json.loads((out / "schema.json").read_text()))
    card = (out / "README.md").read_text()
    assert "`curate`" in card
    assert "How good it is." in card
    assert not (tmp_path / "lake" / "prepared").exists()
    stackcorpus("verify", out)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda threads: None, "returned NoneType"),
        (lambda threads: threads.drop("title"), "lost the field `title`"),
        (lambda threads: threads.select("*", "title"), "two columns of one name"),
        (lambda threads: threads.withColumn("score", F.lit("high")), "changed the type"),
        (lambda t: t.withColumn("owner", F.col("owner").withField("age", F.lit(1))), "added `owner.age`"),
        (lambda threads: threads.withColumn("seen", F.current_date()), "`seen` holds date"),
        (lambda threads: threads.withColumn("a.b c", F.lit(1)), "needs a name of its own"),
    ],
)
def test_a_result_that_no_release_can_hold_is_refused_before_any_work(spark, step, cause):
    with pytest.raises(UsageError, match=cause):
        collection_for(with_step(frame(spark, [row(thread(1))]), step))


@pytest.mark.parametrize(
    "step",
    [
        lambda threads: threads.union(threads),
        lambda threads: threads.withColumn("question_id", F.lit(5)),
        lambda threads: threads.withColumn("answers", F.concat("answers", "answers")),
    ],
)
def test_a_step_cannot_add_posts(spark, step):
    with pytest.raises(StackcorpusError, match="added or repeated posts"):
        require_no_new_posts(with_step(frame(spark, [row(thread(1))]), step))
