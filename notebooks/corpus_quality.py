# Databricks notebook source
# MAGIC %md
# MAGIC # Corpus quality
# MAGIC Runs the checks of `export` on the threads as they were last assembled, and audits the licences.
# MAGIC It writes nothing. The stackcorpus wheel must be installed.

# COMMAND ----------

from stackcorpus import Corpus, Notebook

notebook = Notebook(globals())
given = notebook.widgets(
    lake=("Lake", ""),
    site=("Sites (blank for all)", []),
    include_partial=("Include partial threads", "false"),
)
checks = Corpus(given.pop("lake")).check(**given)

# COMMAND ----------

# MAGIC %md
# MAGIC ## Checks, and what was held back

# COMMAND ----------

print(checks.summary)
notebook.show(checks.results)

# COMMAND ----------

# MAGIC %md
# MAGIC ## Threads by year and by number of answers, and posts by licence

# COMMAND ----------

notebook.show(checks.distributions)

# COMMAND ----------

# MAGIC %md
# MAGIC ## Licence audit
# MAGIC Where a source states no licence, a rule derives it. Here each rule is tried on posts that state one.

# COMMAND ----------

print(checks.license_audit)
