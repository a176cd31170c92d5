import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake, sql_text
from stackcorpus.spark.boundary import frame_of, map_rows
from stackcorpus.tables import FORGOTTEN


def test_tables_keep_their_history_and_their_format_stamp(spark, tmp_path):
    lake = Lake(spark, str(tmp_path / "it's a `lake` é%20"))
    odd = "x\\' OR true --"
    assert (lake.read(FORGOTTEN).count(), lake.version(FORGOTTEN)) == (0, None)
    lake.append(
        FORGOTTEN, frame_of(spark, [{"site": odd, "id": 1}, {"site": "b", "id": 2}], FORGOTTEN.schema)
    )
    lake.delete(FORGOTTEN, f"site = {sql_text(odd)}")
    assert [row.id for row in lake.read(FORGOTTEN).collect()] == [2]
    lake.overwrite(FORGOTTEN, frame_of(spark, [], FORGOTTEN.schema))
    assert Lake(spark, lake.location).read(FORGOTTEN, version=0).count() == 2

    spark.sql(f"ALTER TABLE {lake.sql_name(FORGOTTEN)} SET TBLPROPERTIES ('stackcorpus.format' = '99')")
    with pytest.raises(StackcorpusError, match=r"has format 99.*Upgrade"):
        Lake(spark, lake.location).read(FORGOTTEN)


def test_a_first_write_that_failed_does_not_block_the_next(lake):
    def fail(rows):
        raise StackcorpusError("cut off")

    with pytest.raises(Exception, match="cut off"):
        lake.append(FORGOTTEN, map_rows(lake.spark.range(1), fail, FORGOTTEN.schema))
    lake.append(FORGOTTEN, frame_of(lake.spark, [{"id": 1}], FORGOTTEN.schema))
    assert Lake(lake.spark, lake.location).read(FORGOTTEN).count() == 1
