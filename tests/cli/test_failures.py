import pytest
from pyspark.sql import functions as F

from stackcorpus.cli.failures import explain_failure
from stackcorpus.errors import StackcorpusError
from stackcorpus.spark.boundary import map_rows
from stackcorpus.spark.own_files import process_log
from stackcorpus.tables import FORGOTTEN
from support.commands import stackcorpus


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


@pytest.mark.parametrize("variable", ["DATABRICKS_RUNTIME_VERSION", "PYSPARK_GATEWAY_PORT"])
def test_a_job_prints_its_traceback_since_its_log_goes_with_the_machine(variable, monkeypatch):
    monkeypatch.setenv(variable, "17")
    monkeypatch.setattr("stackcorpus.stages.status.run_status", lambda _: {}["no luck"])
    output = stackcorpus("status", "--lake", "main.corpus", status=1)
    assert output.startswith("Traceback") and "KeyError: 'no luck'" in output and "Details are" not in output
    assert "Traceback" not in stackcorpus("status", status=2)


def test_a_failure_while_ctrl_c_unwinds_is_still_an_interruption(monkeypatch):
    def run(arguments):
        try:
            raise KeyboardInterrupt
        finally:
            raise ConnectionError("Answer from Java side is empty")

    monkeypatch.setattr("stackcorpus.cli._run", run)
    assert "interrupted" in stackcorpus("export", status=130)
