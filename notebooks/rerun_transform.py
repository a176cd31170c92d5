# Databricks notebook source
# MAGIC %md
# MAGIC # Run a transform again, and see what changed
# MAGIC After an upgrade or a change of settings, this parses, converts and assembles again from the raw
# MAGIC tables. Delta's time travel then gives the threads as they were before, to compare with.
# MAGIC
# MAGIC It updates the lake's derived tables and replaces no release. The stackcorpus wheel must be installed.

# COMMAND ----------

from pyspark.sql import functions as F

import stackcorpus

notebook = stackcorpus.Notebook(globals())
given = notebook.widgets(
    lake=("Lake", ""),
    full=("Redo what is not stale too", "false"),
    math_sites=("Further MathJax sites (blank to keep them)", []),
    diffs=("Threads to show", "5"),
    out=("Folder for a release with your step (blank for none)", ""),
)
lake, diffs, out = given.pop("lake"), int(given.pop("diffs")), given.pop("out", None)

# COMMAND ----------

changes = stackcorpus.Corpus(lake).update(**given)
notebook.show(changes.threads().groupBy("site", "change", "fields").count().orderBy("site", "change"))

# COMMAND ----------

print(changes.diffs(diffs))

# COMMAND ----------

# MAGIC %md
# MAGIC ## A step of your own
# MAGIC A step is a function on the threads that would ship, and runs before the checks. This one drops
# MAGIC unanswered threads and adds a column. The release counts what it drops, and describes the column.

# COMMAND ----------


def answered_with_length(threads):
    length = F.length("body_markdown").alias("question_length", metadata={"comment": "In characters."})
    return threads.where(F.col("answer_count") > 0).select("*", length)


if out:
    stackcorpus.run("export", lake=lake, out=out, step=answered_with_length)
