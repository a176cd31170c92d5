import pyarrow as pa

from stackcorpus.stages.convert import Converter
from stackcorpus.tables import POST_SCHEMA
from support.rows import SITE, answer, comment


def sampled(rows, seed=0, share=0.1):
    batch = pa.RecordBatch.from_pylist([row | {"body": "Text"} for row in rows], POST_SCHEMA)
    results = Converter((), share, seed)(batch).to_pylist()
    return {(row["post_id"], row["comment_id"]) for row in results if row["round_trip_ok"] is not None}


def test_the_sample_is_its_share_of_the_posts_whatever_their_order():
    rows = [*(answer(n) for n in range(2000)), *(comment(n * 1024, 1) for n in range(1, 2001))]
    drawn = sampled(rows)
    assert 150 < sum(comment_id is None for _, comment_id in drawn) < 250
    assert 150 < sum(comment_id is not None for _, comment_id in drawn) < 250
    assert drawn == sampled(rows[:1500:-1]) | sampled(rows[:1501])
    assert len(drawn & sampled(rows, seed=1)) < 80
    assert len(drawn & sampled([row | {"site": f"x{SITE}"} for row in rows])) < 80
    assert (len(sampled(rows[:50], share=1)), len(sampled(rows, share=0))) == (50, 0)
