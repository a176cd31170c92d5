"""Uses the Spark session that exists, and configures one only when we start it."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyspark import SparkConf
from pyspark.sql import SparkSession

from stackcorpus.errors import StackcorpusError
from stackcorpus.settings import SparkSettings, is_catalog_schema
from stackcorpus.spark.background_import import importing
from stackcorpus.spark.jars import require_java, session_jars
from stackcorpus.spark.process_log import process_log
from stackcorpus.spark.properties import DELTA, LOCAL, OWN_JVM

_REMOTE = ("SPARK_REMOTE", "DATABRICKS_RUNTIME_VERSION")
_SUBMITTED = "PYSPARK_GATEWAY_PORT"


def is_spark_given(settings: SparkSettings) -> bool:
    """Whether the user has said which Spark is to do the work."""
    in_environment = any(name in os.environ for name in (*_REMOTE, _SUBMITTED))
    return in_environment or "spark.master" in settings.spark or SparkSession.getActiveSession() is not None


def is_on_this_machine(spark: SparkSession) -> bool:
    """Whether its tasks see the disk that this process sees. A platform's folders are no plain disk."""
    if "DATABRICKS_RUNTIME_VERSION" in os.environ or type(spark).__module__.startswith("pyspark.sql.connect"):
        return False
    return (spark.conf.get("spark.master", None) or "").startswith("local")


def spark_session(settings: SparkSettings | None = None, *locations: str) -> SparkSession:
    """`locations` are what Spark will read or write: S3 and a catalogue each need more set-up."""
    if active := SparkSession.getActiveSession():
        return active
    settings = settings or SparkSettings()
    builder = SparkSession.builder.appName("stackcorpus")
    if any(name in os.environ for name in _REMOTE):
        return SparkSession.builder.getOrCreate()
    if _SUBMITTED in os.environ:
        return builder.config(map={**_missing_under_spark_submit(), **settings.spark}).getOrCreate()
    require_java()
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = builder.config(map={**_own_properties(settings, locations), **settings.spark})
    try:
        with importing("pandas"), _children_writing_to(process_log()), _same_ctrl_c():
            return builder.getOrCreate()
    except Exception as error:
        raise StackcorpusError(f"Spark did not start. Its log is {process_log()}.") from error


def _missing_under_spark_submit() -> dict[str, str]:
    from pyspark import SparkContext

    SparkContext._ensure_initialized()  # Until then, SparkConf cannot see what spark-submit was given.
    given = SparkConf()
    is_local = (given.get("spark.master") or "local").startswith("local")
    wanted = DELTA | (LOCAL if is_local else {})
    return {key: value for key, value in wanted.items() if not given.contains(key)}


def _own_properties(settings: SparkSettings, locations: tuple[str, ...]) -> dict[str, str]:
    jars = [str(jar) for jar in session_jars(settings.jars, locations)]
    properties = dict(DELTA)
    if settings.spark.get("spark.master", "local").startswith("local"):
        properties |= LOCAL | OWN_JVM | {"spark.driver.extraClassPath": os.pathsep.join(jars)}
    else:
        properties["spark.jars"] = ",".join(jars)
    if any(map(is_catalog_schema, locations)):
        # Spark's default catalogue forgets its tables when the process ends.
        properties["spark.sql.catalogImplementation"] = "hive"
    return properties


@contextmanager
def _children_writing_to(log: Path) -> Iterator[None]:
    """The JVM keeps the output streams that it starts with, so its logging stays off the screen."""
    sys.stdout.flush()
    sys.stderr.flush()
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    with log.open("ab") as file:
        try:
            for stream in saved:
                os.dup2(file.fileno(), stream)
            yield
        finally:
            for stream, copy in saved.items():
                os.dup2(copy, stream)
                os.close(copy)


@contextmanager
def _same_ctrl_c() -> Iterator[None]:
    """pyspark's handler calls the JVM in the middle of another call, which turns Ctrl-C into a Py4J error."""
    handler = signal.getsignal(signal.SIGINT)
    yield
    with suppress(ValueError):  # Off the main thread, pyspark sets none either.
        signal.signal(signal.SIGINT, handler)
