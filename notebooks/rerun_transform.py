# Databricks notebook source
# MAGIC %md
# MAGIC # Run a transform again, and see what changed
# MAGIC After an upgrade or a change of settings, this parses, converts and assembles again from the raw
# MAGIC tables. Delta's time travel then gives the threads as they were before, to compare with.
# MAGIC
# MAGIC It updates the lake's derived tables and touches no release. The stackcorpus wheel must be installed.

# COMMAND ----------

from stackcorpus.lake import open_lake
from stackcorpus.review.changes import changed_threads, thread_diffs
from stackcorpus.review.notebook import Notebook, words
from stackcorpus.stages.commands import update_threads
from stackcorpus.stages.provenance import pinned_threads
from stackcorpus.stages.settings import ConvertSettings
from stackcorpus.tables import THREADS

notebook = Notebook(globals())
given = notebook.widgets(
    lake=("Lake", ""),
    full=("Redo what is not stale too", "false"),
    math_sites=("Further MathJax sites", ""),
    since=("Compare with version (blank for the last)", ""),
    diffs=("Threads to show", "5"),
)
changed = {"math_sites": words(given["math_sites"])} if given["math_sites"] else {}
settings = ConvertSettings(lake=given["lake"], full=given["full"], **changed)
lake = open_lake(settings)

# COMMAND ----------

old_version = int(given["since"] or pinned_threads(lake)[0])
before = lake.read(THREADS, old_version)
update_threads(lake, settings)
new_version, after = pinned_threads(lake)

# COMMAND ----------

print(f"From version {old_version} of the threads to version {new_version}:")
changes = changed_threads(before, after)
notebook.show(changes.groupBy("site", "change", "fields").count().orderBy("site", "change"))

# COMMAND ----------

print(thread_diffs(before, after, changes, limit=int(given["diffs"])))
