# Databricks notebook source
# MAGIC %md
# MAGIC # Review a sample
# MAGIC Picks hard cases from a lake, writes them as a small release, and shows each post beside its source.
# MAGIC Follow a few of the links and compare with the live site.
# MAGIC
# MAGIC The stackcorpus wheel must be installed. Give a Volume as the folder: each run adds a sample to it.

# COMMAND ----------

from datetime import UTC, datetime

from stackcorpus.review.command import run_sample
from stackcorpus.review.notebook import Notebook, words
from stackcorpus.review.report import REPORT
from stackcorpus.review.settings import SampleSettings
from stackcorpus.storage import Place

notebook = Notebook(globals())
given = notebook.widgets(
    lake=("Lake", ""),
    site=("Sites (blank for all)", ""),
    threads=("Threads", "25"),
    seed=("Seed", "0"),
    include_partial=("Include partial threads", "false"),
    samples=("Folder for samples", "samples"),
)

# COMMAND ----------

settings = SampleSettings(
    lake=given["lake"],
    out=f"{given['samples'].rstrip('/')}/{datetime.now(UTC):%Y%m%d-%H%M%S}",
    site=words(given["site"]),
    threads=given["threads"],
    seed=given["seed"],
    include_partial=given["include_partial"],
)
run_sample(settings)

# COMMAND ----------

notebook.show_page((Place(settings.out) / REPORT).read().decode())
