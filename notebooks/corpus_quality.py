# Databricks notebook source
# MAGIC %md
# MAGIC # Corpus quality
# MAGIC Runs the checks of `export` on the threads as they were last assembled, and audits the licences.
# MAGIC It writes nothing. The stackcorpus wheel must be installed.

# COMMAND ----------

from stackcorpus.lake import open_lake
from stackcorpus.quality.license_audit import audit_lines
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.release.summary import loss_lines
from stackcorpus.review.distributions import distributions
from stackcorpus.review.notebook import Notebook, words
from stackcorpus.stages.checking import check_lake

notebook = Notebook(globals())
given = notebook.widgets(
    lake=("Lake", ""),
    site=("Sites (blank for all)", ""),
    include_partial=("Include partial threads", "false"),
)
settings = ValidateSettings(**given | {"site": words(given["site"])})
lake = open_lake(settings)

# COMMAND ----------

# MAGIC %md
# MAGIC ## Checks, and what was held back

# COMMAND ----------

checked = check_lake(lake, settings)
validation = checked.validation
print(f"Version {checked.version} of the threads {'cannot' if validation.failures else 'can'} ship.")
print(*validation.failures, *loss_lines(validation.survey.total.ledger()), sep="\n")
checks = [(name, result.success) for name, result in validation.outcome.results.items()]
notebook.show(lake.spark.createDataFrame(checks, "check string, passed boolean").orderBy("passed", "check"))

# COMMAND ----------

# MAGIC %md
# MAGIC ## Threads by year and by number of answers, and posts by licence

# COMMAND ----------

notebook.show(distributions(validation.shipping).orderBy("chart", "label"))

# COMMAND ----------

# MAGIC %md
# MAGIC ## Licence audit
# MAGIC Where a source states no licence, a rule derives it. Here each rule is tried on posts that state one.

# COMMAND ----------

print(*audit_lines(validation.license_audit), sep="\n")
