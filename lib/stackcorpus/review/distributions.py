"""How a corpus spreads over years, licences and thread sizes."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.quality.overview import LICENSES_OF

# Each band of answers, and where it starts.
SIZES = {"0": 0, "1": 1, "2": 2, "3–5": 3, "6–10": 6, "11–30": 11, "31+": 31}


def distributions(threads: DataFrame) -> DataFrame:
    """Rows of `chart`, `label` and `count`: threads by `year` and by `answers`, and posts by `license`."""
    size = F.coalesce(*(F.when(F.col("answers_total") >= n, band) for band, n in reversed(SIZES.items())))
    labels = F.create_map(
        *(F.lit("year"), F.array(F.substring("creation_date", 1, 4))),
        *(F.lit("answers"), F.array(size)),
        *(F.lit("license"), F.concat(*map(F.expr, LICENSES_OF.values()))),
    )
    charts = threads.select(F.explode(labels).alias("chart", "labels"))
    return charts.select("chart", F.explode("labels").alias("label")).groupBy("chart", "label").count()
