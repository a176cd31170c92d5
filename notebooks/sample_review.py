# Databricks notebook source
# MAGIC %md
# MAGIC # Review a sample
# MAGIC Picks hard cases from a lake, writes them as a small release, and shows each post beside its source.
# MAGIC Follow a few of the links and compare with the live site.
# MAGIC
# MAGIC The stackcorpus wheel must be installed. Give a Volume as the folder: each run adds a sample to it.

# COMMAND ----------

from datetime import UTC, datetime

import stackcorpus

notebook = stackcorpus.Notebook(globals())
given = notebook.widgets(
    lake=("Lake", ""),
    site=("Sites (blank for all)", []),
    threads=("Threads", "25"),
    seed=("Seed", "0"),
    include_partial=("Include partial threads", "false"),
    samples=("Folder for samples", "samples"),
)

# COMMAND ----------

out = f"{given.pop('samples').rstrip('/')}/{datetime.now(UTC):%Y%m%d-%H%M%S}"
stackcorpus.run("sample", out=out, **given)

# COMMAND ----------

notebook.show_page(f"{out}/review.html")
