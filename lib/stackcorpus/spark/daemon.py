"""Starts the Python workers of a local session from the installed pyspark.

Spark puts its own zip files and a jar first on the workers' path. They hold no compiled code, and Python
reads their directories again before every task.
"""

import sys

if __name__ == "__main__":
    sys.path[:] = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    sys.path_importer_cache.clear()

    # Once here, before the workers are forked, and not again in each of them. Arrow imports pandas.
    import pandas  # noqa: F401
    import pyarrow.compute  # noqa: F401
    from pyspark.daemon import manager

    manager()
