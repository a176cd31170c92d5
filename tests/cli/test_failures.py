import pytest
from pyspark.sql import functions as F

from stackcorpus.cli.failures import explain_failure
from stackcorpus.errors import StackcorpusError
from stackcorpus.spark.boundary import map_rows
from stackcorpus.spark.own_files import process_log
from stackcorpus.tables import FORGOTTEN


def failure_of(frame):
    with pytest.raises(Exception) as failed:
        frame.collect()
    return explain_failure(failed.value)


def test_our_error_inside_a_task_keeps_its_words(spark):
    def refuse(rows):
        raise StackcorpusError("Posts.xml is cut off.")

    assert failure_of(map_rows(spark.range(1), refuse, FORGOTTEN.schema)) == "Posts.xml is cut off."


def test_a_failure_in_the_jvm_is_two_lines_and_a_log(spark):
    cause, pointer = failure_of(spark.range(1).select(F.raise_error(F.lit("no luck")))).splitlines()
    assert "no luck" in cause
    assert pointer == f"Details are in {process_log()}."
    assert "Traceback" in process_log().read_text()
