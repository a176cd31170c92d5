"""Gives every post a licence. It is only a column expression, so it has no table."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.network.licenses import LICENSES
from stackcorpus.spark.licenses import license_in_force


def with_license(posts: DataFrame) -> DataFrame:
    """Fill in the licence that the source left out; it belongs to the current revision."""
    stated = F.col("stated_license").isin(*LICENSES)
    revised = F.coalesce("last_content_edit_date", "last_edit_date", "creation_date")
    has_history = F.col("last_content_edit_date").isNotNull()
    return posts.withColumns(
        {
            "content_license": F.when(stated, F.col("stated_license")).otherwise(license_in_force(revised)),
            "license_source": F.when(stated, "stated").when(has_history, "history").otherwise("dates"),
        }
    )
