"""Turns any failure into a line or two. The stack trace goes to a log, or to a job's output."""

import os
import re
import traceback

from stackcorpus.errors import StackcorpusError
from stackcorpus.settings import ON_DATABRICKS, SUBMITTED
from stackcorpus.spark.own_files import process_log

_OURS_IN_A_TASK = re.compile(r"^stackcorpus\.[\w.]+Error: (.+)", re.MULTILINE)
_CAUSE = re.compile(r"^(?:Caused by: |: )?[\w.$]+(?:Error|Exception): (.+)", re.MULTILINE)
_REMEDIES = {
    "Failed to find the data source: delta|DeltaCatalog|DeltaSparkSessionExtension": (
        "Spark has no Delta jars. Give spark-submit --packages or --jars, as docs/cluster.md shows."
    ),
    r"No module named '?stackcorpus'?(?![.\w])": (
        "The executors do not have stackcorpus. Ship it with --archives, as docs/cluster.md shows."
    ),
    "OutOfMemoryError": "Spark ran out of memory. Raise it, as in --spark spark.driver.memory=8g.",
    "No space left on device": "A disk is full. Free some space and run the same command again.",
}


def explain_failure(error: Exception) -> str:
    if isinstance(error, StackcorpusError):
        return str(error)
    text = str(error)
    if ours := _OURS_IN_A_TASK.search(text):
        return ours[1]
    remedies = (remedy for sign, remedy in _REMEDIES.items() if re.search(sign, text))
    causes = _CAUSE.findall(text) or text.strip().splitlines()[:1] or [type(error).__name__]
    cause = next(remedies, causes[-1][:400])
    if ON_DATABRICKS in os.environ or SUBMITTED in os.environ:  # A log file would go with the machine.
        traceback.print_exception(error)
        return cause
    with process_log().open("a", encoding="utf-8") as log:
        traceback.print_exception(error, file=log)
    return f"{cause}\nDetails are in {process_log()}."
