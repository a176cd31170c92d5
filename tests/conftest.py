import os
from pathlib import Path

import pytest

pytest_plugins = ["support.release"]


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from stackcorpus.settings import SparkSettings
    from stackcorpus.spark.session import spark_session

    properties = {
        # The tests plan thousands of tiny queries, and leave a core free to compile the planner in full.
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -XX:ReservedCodeCacheSize=512m",
        "spark.driver.memory": "3g",
        "spark.databricks.delta.delta.log.cacheSize": "30",  # Earlier tests' tables would fill the heap.
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.adaptive.coalescePartitions.initialPartitionNum": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # Nothing may depend on the session's zone.
        "spark.sql.session.timeZone": "America/Los_Angeles",
        # In that zone, Delta would read the whole log again after each commit.
        "spark.databricks.delta.allFilesInCrc.verificationMode.forceOnNonUTC.enabled": "false",
    }
    return spark_session(SparkSettings(spark=properties, jars=os.environ.get("STACKCORPUS_JARS")))


@pytest.fixture
def lake(spark, tmp_path):
    from stackcorpus.lake import Lake

    return Lake(spark, str(tmp_path / "lake"))


@pytest.fixture
def as_on_a_cluster(monkeypatch):
    """Spark's own writer makes every file."""
    monkeypatch.setattr("stackcorpus.lake.is_on_this_machine", lambda _: False)


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("STACKCORPUS_REAL_DATA"):
        pytest.skip("STACKCORPUS_REAL_DATA is not set")
    return Path(os.environ["STACKCORPUS_REAL_DATA"])
