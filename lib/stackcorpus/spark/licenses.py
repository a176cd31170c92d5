"""The licence eras as a column expression."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from stackcorpus.network.licenses import ERAS


def license_in_force(time: Column) -> Column:
    return F.coalesce(*(F.when(time >= start, name) for name, start in ERAS))
