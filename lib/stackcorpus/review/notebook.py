"""What lets one notebook run on Databricks and as a plain script."""

import os
from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame

from stackcorpus.errors import UsageError
from stackcorpus.storage import Place

_ROWS_PRINTED = 100


class Notebook:
    """Give it the notebook's `globals()`, where Databricks puts `dbutils`, `display` and `displayHTML`."""

    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names
        self._on_databricks = "dbutils" in names

    def widgets(self, **fields: tuple[str, str | list[str]]) -> dict[str, Any]:
        """Each field is a label and a default. Off Databricks, `STACKCORPUS_<NAME>` gives its value.

        A field whose default is a list gives a list of words. A field that stays blank is left out.
        """
        values: dict[str, Any] = {}
        for name, (label, default) in fields.items():
            shown = default if isinstance(default, str) else " ".join(default)
            if self._on_databricks:
                self._names["dbutils"].widgets.text(name, shown, label)
                typed = self._names["dbutils"].widgets.get(name)
            else:
                typed = os.environ.get(f"STACKCORPUS_{name.upper()}", "")
            if text := typed.strip() or shown:
                values[name] = text if isinstance(default, str) else text.replace(",", " ").split()
        if "lake" not in values:
            where = "Fill in the Lake widget" if self._on_databricks else "Set STACKCORPUS_LAKE"
            raise UsageError(f"{where}: a folder, an object-store URI or catalog.schema.")
        return values

    def show(self, rows: DataFrame) -> None:
        if self._on_databricks:
            self._names["display"](rows)
        else:
            rows.show(_ROWS_PRINTED, truncate=False)

    def show_page(self, location: str) -> None:
        """Off Databricks, the command that wrote the page has printed its path."""
        if self._on_databricks:
            self._names["displayHTML"](Place(location).read().decode())
