"""Lakes whose files only Spark reaches."""

from uuid import uuid4

import pytest

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.lake import Lake, open_lake
from stackcorpus.lake.locking import holding
from stackcorpus.settings import LakeSettings
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import FORGOTTEN


def one_row(spark):
    return frame_of(spark, [{"id": 7}], FORGOTTEN.schema)


def test_a_store_that_arrow_does_not_know(spark, tmp_path):
    """Hadoop's viewfs shows a folder of this disk under a name that Arrow cannot open."""
    name = f"t{uuid4().hex}"
    spark.conf.set(f"fs.viewfs.mounttable.{name}.linkFallback", tmp_path.as_uri())
    spark.conf.set("spark.delta.logStore.viewfs.impl", "io.delta.storage.LocalLogStore")
    settings = LakeSettings(lake=f"viewfs://{name}/lake")
    with pytest.raises(UsageError, match="there is no lake at viewfs"):
        open_lake(settings)

    (tmp_path / "lake" / "forgotten" / "_delta_log").mkdir(parents=True)  # As a failed first write leaves it.
    lake = open_lake(settings, create=True)
    assert (lake.folder, lake.exists(FORGOTTEN)) == (None, False)
    lake.append(FORGOTTEN, one_row(spark))
    again = Lake(spark, settings.lake)
    assert (again.version(FORGOTTEN), again.read(FORGOTTEN).first().id) == (0, 7)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("stackcorpus.spark.lock._TIE_SECONDS", 0)
        with holding(settings, "fetch"), pytest.raises(StackcorpusError, match="Another `fetch`"):
            holding(settings, "clean").__enter__()


def test_a_plain_path_is_not_looked_for_here_when_spark_may_mean_hdfs(monkeypatch):
    settings = LakeSettings(lake="/data/lake")
    with pytest.raises(UsageError):
        settings.check_lake()
    monkeypatch.setenv("PYSPARK_GATEWAY_PORT", "1")
    settings.check_lake()


def test_a_schema_that_exists_needs_no_right_to_create_one(spark, tmp_path, monkeypatch):
    schema, run = f"given_{uuid4().hex}", spark.sql
    run(f"CREATE SCHEMA {schema} LOCATION '{tmp_path}'")
    monkeypatch.setattr(
        spark, "sql", lambda text: pytest.fail(text) if "CREATE SCHEMA" in text else run(text)
    )
    Lake(spark, f"spark_catalog.{schema}").append(FORGOTTEN, one_row(spark))
    assert run(f"SELECT id FROM {schema}.forgotten").first().id == 7
