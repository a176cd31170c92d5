"""Uses the Spark session that exists, and configures one only when we start it."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from pyspark import SparkConf
from pyspark.sql import SparkSession

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.progress import step
from stackcorpus.settings import ON_DATABRICKS, REMOTE, SUBMITTED, SparkSettings, is_catalog_schema, is_folder
from stackcorpus.spark.background_import import importing
from stackcorpus.spark.jars import require_java, session_jars
from stackcorpus.spark.own_files import cached, process_log
from stackcorpus.spark.properties import DELTA, LOCAL, OWN_JVM, S3_CREDENTIALS
from stackcorpus.spark.tasks_done import follow_tasks, is_connect

_READS_UTF8_PATHS = "SELECT reflect('java.lang.System', 'getProperty', 'sun.jnu.encoding') = 'UTF-8'"


def is_spark_given(settings: SparkSettings) -> bool:
    """Whether the user has said which Spark is to do the work."""
    return settings.may_be_elsewhere() or SparkSession.getActiveSession() is not None


def is_on_this_machine(spark: SparkSession) -> bool:
    """Whether its tasks see the disk that this process sees. A platform's folders are no plain disk."""
    if ON_DATABRICKS in os.environ or is_connect(spark):
        return False
    return (spark.conf.get("spark.master", None) or "").startswith("local") and _takes_paths_as_local(spark)


def sees_our_path(spark: SparkSession, path: str) -> bool:
    """Whether a plain path means to Spark what it means to this process."""
    return path.startswith("/Volumes/") if ON_DATABRICKS in os.environ else _takes_paths_as_local(spark)


@cache
def _takes_paths_as_local(spark: SparkSession) -> bool:
    """On a Hadoop cluster, Spark looks for a plain path on HDFS."""
    return bool(spark.sql("SET fs.defaultFS").collect()[0].value.startswith("file:"))


def spark_session(settings: SparkSettings | None = None, *locations: str) -> SparkSession:
    """`locations` are what Spark will read or write: S3 and a catalogue each need more set-up."""
    if not (spark := SparkSession.getActiveSession()):
        with step("Starting Spark"):
            spark = _new_session(settings or SparkSettings(), locations)
            spark.sql("SELECT 1")  # The first query loads Spark SQL and Delta, which is no work of a stage.
    follow_tasks(spark)
    return spark


def _new_session(settings: SparkSettings, locations: tuple[str, ...]) -> SparkSession:
    if REMOTE in os.environ or ON_DATABRICKS in os.environ:
        return SparkSession.builder.getOrCreate()
    if SUBMITTED in os.environ:
        return _join_spark_submit(settings, locations)
    return _start(settings, locations)


def _join_spark_submit(settings: SparkSettings, locations: tuple[str, ...]) -> SparkSession:
    from pyspark import SparkContext

    SparkContext._ensure_initialized()  # Until then, SparkConf cannot see what spark-submit was given.
    given = SparkConf()
    is_local = (given.get("spark.master") or "local").startswith("local")
    wanted = DELTA | (LOCAL if is_local else {}) | _warehouse(locations)
    missing = {key: value for key, value in wanted.items() if not given.contains(key)}
    spark = _session(missing | settings.spark)
    for path in (each for each in locations if is_folder(each) and not each.isascii()):
        if not spark.sql(_READS_UTF8_PATHS).collect()[0][0]:
            raise UsageError(f"Java cannot read {path} in this locale. Set LC_ALL=C.UTF-8 for spark-submit.")
    return spark


def _start(settings: SparkSettings, locations: tuple[str, ...]) -> SparkSession:
    require_java()
    jars = [str(jar) for jar in session_jars(settings.jars, locations)]
    properties = DELTA | S3_CREDENTIALS | _warehouse(locations)
    if endpoint := os.environ.get("AWS_ENDPOINT_URL"):  # Arrow reads it by itself.
        properties["spark.hadoop.fs.s3a.endpoint"] = endpoint
        properties["spark.hadoop.fs.s3a.path.style.access"] = "true"
    if settings.spark.get("spark.master", "local").startswith("local"):
        properties |= LOCAL | OWN_JVM | {"spark.driver.extraClassPath": os.pathsep.join(jars)}
    else:
        properties["spark.jars"] = ",".join(jars)
    if any(map(is_catalog_schema, locations)):
        # Spark's default catalogue forgets its tables when the process ends.
        properties["spark.sql.catalogImplementation"] = "hive"
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if sys.flags.utf8_mode:  # In the C locale, Python takes paths as UTF-8. Java has to be told.
        os.environ["LC_ALL"] = "C.UTF-8"
    try:
        with importing("pandas"), _children_writing_to(process_log()), _same_ctrl_c():
            return _session(properties | settings.spark)
    except Exception as error:
        raise StackcorpusError(f"Spark did not start. Its log is {process_log()}.") from error


def _session(properties: dict[str, str]) -> SparkSession:
    return SparkSession.builder.appName("stackcorpus").config(map={**properties}).getOrCreate()


def _warehouse(locations: tuple[str, ...]) -> dict[str, str]:
    """Spark makes spark-warehouse/ in the current folder, though only a lake in a catalogue uses it."""
    is_used = any(map(is_catalog_schema, locations))
    return {} if is_used else {"spark.sql.warehouse.dir": str(cached("spark-warehouse"))}


@contextmanager
def _children_writing_to(log: Path) -> Iterator[None]:
    """The JVM keeps the output streams that it starts with, so its logging stays off the screen."""
    sys.stdout.flush()
    sys.stderr.flush()
    with log.open("ab") as file, ExitStack() as restoring:
        for stream in (1, 2):
            restoring.callback(os.close, copy := os.dup(stream))
            restoring.callback(os.dup2, copy, stream)
            os.dup2(file.fileno(), stream)
        yield


@contextmanager
def _same_ctrl_c() -> Iterator[None]:
    """pyspark's handler calls the JVM in the middle of another call, which turns Ctrl-C into a Py4J error."""
    handler = signal.getsignal(signal.SIGINT)
    yield
    with suppress(ValueError):  # Off the main thread, pyspark sets none either.
        signal.signal(signal.SIGINT, handler)
