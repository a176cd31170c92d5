import pyarrow as pa

from stackcorpus.spark.boundary import map_batches

SIZES = pa.schema([("rows", pa.int64()), ("bytes", pa.int64()), ("first", pa.int64())])


def test_a_long_batch_is_cut_up_where_spark_cannot_be_told_to(spark):
    def sizes(batches):
        for batch in batches:
            size = {
                "rows": len(batch),
                "bytes": batch.get_total_buffer_size(),
                "first": batch["id"][0].as_py(),
            }
            yield pa.RecordBatch.from_pylist([size], SIZES)

    name = "spark.sql.execution.arrow.maxBytesPerBatch"
    usual = spark.conf.get(name)
    spark.conf.set(name, "256m")
    try:
        pages = spark.range(0, 300, 1, 1).selectExpr("id", "repeat('x', 100000) AS body")
        seen = map_batches(pages, sizes, SIZES).collect()
    finally:
        spark.conf.set(name, usual)
    assert max(batch.bytes for batch in seen) < 9 << 20
    assert [batch.first + batch.rows for batch in seen] == [*(batch.first for batch in seen[1:]), 300]
