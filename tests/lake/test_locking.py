from contextvars import Context

import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.lake.locking import holding
from stackcorpus.settings import LakeSettings
from stackcorpus.spark.lock import ClaimFiles
from stackcorpus.storage import Place


def may_start(lake, command):
    def start():
        try:
            with holding(lake, command):
                return True
        except StackcorpusError:
            return False

    return Context().run(start)


@pytest.mark.parametrize(
    ("running", "beside"),
    [("build", {"fetch", "export"}), ("fetch", {"build", "import", "export"}), ("clean", set())],
)
def test_which_commands_may_run_beside_which(tmp_path, running, beside):
    lake, commands = LakeSettings(lake=tmp_path), ("build", "import", "fetch", "export", "clean")
    with holding(lake, running):
        assert {command for command in commands if may_start(lake, command)} == beside


def test_a_lake_in_a_catalogue_is_locked_through_a_table(spark):
    lake = Lake(spark, "spark_catalog.locked")
    try:
        with holding(lake, "build"):
            assert not may_start(lake, "import")
        assert may_start(lake, "import")
    finally:
        spark.sql("DROP SCHEMA IF EXISTS spark_catalog.locked CASCADE")


def test_on_s3_no_two_commands_write_to_one_table(tmp_path, monkeypatch):
    monkeypatch.setattr("stackcorpus.lake.locking._claims", lambda *_: ClaimFiles(Place(str(tmp_path))))
    lake, commands = LakeSettings(lake="s3a://bucket/lake"), ("build", "import", "fetch", "export")
    with holding(lake, "fetch"):
        assert {command for command in commands if may_start(lake, command)} == {"build", "export"}
