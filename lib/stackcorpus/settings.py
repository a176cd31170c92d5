"""The base of every command's settings.

A field is declared once, and becomes an option, a `STACKCORPUS_*` variable and a key in `--config`.
"""

import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from stackcorpus.errors import UsageError
from stackcorpus.network.sites import site_of

# Marks for a field's Annotated metadata.
POSITIONAL = "positional"  # It is given without an option's name.
COMMAND_LINE_ONLY = "command line only"  # No variable or shared key sets it, as those serve every command.

# Variables that say who provides Spark.
ON_DATABRICKS, REMOTE, SUBMITTED = "DATABRICKS_RUNTIME_VERSION", "SPARK_REMOTE", "PYSPARK_GATEWAY_PORT"

ALL = "all"  # In place of a list of sites.

_SOURCE_TABLES = ("raw_pages", "raw_dumps")
_CATALOG_SCHEMA = re.compile(r"[A-Za-z_][\w-]*\.[A-Za-z_][\w-]*")


def is_uri(location: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]+:/", location) is not None


def volume_as_path(location: str) -> str:
    """Databricks shows a Volume as dbfs:/Volumes/..., which only its plain path opens for every library."""
    return re.sub(r"^dbfs:/+(?=Volumes/)", "/", location)


def is_catalog_schema(location: str) -> bool:
    return _CATALOG_SCHEMA.fullmatch(location) is not None


def is_folder(lake: str) -> bool:
    return not is_uri(lake) and not is_catalog_schema(lake)


def _location(text: str | os.PathLike[str]) -> str:
    if not isinstance(text, str | os.PathLike) or not str(text).strip():
        raise ValueError("must name a folder or a URI")
    if is_uri(text := volume_as_path(str(text))):
        return text.rstrip("/")
    path = Path(text).expanduser().absolute()
    # After a symbolic link, Delta and the operating system take `..` to different folders.
    return str(path.resolve() if ".." in path.parts else path)


def _lake_location(text: str | os.PathLike[str]) -> str:
    names_a_schema = isinstance(text, str) and is_catalog_schema(text) and not Path(text).is_dir()
    return str(text) if names_a_schema else _location(text)


def _site(text: str) -> str:
    if site := site_of(text):
        return site
    raise ValueError(f"{text!r} is no Stack Exchange site; give a host such as math.stackexchange.com")


def _site_or_all(text: str, as_site: ValidatorFunctionWrapHandler) -> str:
    return ALL if str(text).strip().lower() == ALL else str(as_site(text))


def _endpoint(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or parts.query:
        raise ValueError("must be an address with no query, such as http://127.0.0.1:8080")
    return parts.geturl()


def _properties(given: object) -> object:
    if not isinstance(given, list):
        return given
    if not all("=" in str(word) for word in given):
        raise ValueError("takes KEY=VALUE")
    return dict(word.split("=", 1) for word in given)


Location = Annotated[str, BeforeValidator(_location)]  # An absolute path or an object-store URI.
LakeLocation = Annotated[str, BeforeValidator(_lake_location)]
Site = Annotated[str, AfterValidator(_site)]
Sites = Annotated[
    list[Annotated[Site, WrapValidator(_site_or_all)]],
    AfterValidator(lambda sites: list(dict.fromkeys(sites))),
]
Endpoint = Annotated[str, AfterValidator(_endpoint)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)


class SparkSettings(Settings):
    """Used only when stackcorpus starts Spark itself; a session that exists is left as it is."""

    jars: Path | None = Field(None, description="folder with Delta's jars, for a machine without Maven")
    spark: Annotated[dict[str, str], BeforeValidator(_properties)] = Field(
        default_factory=dict, description="Spark properties, such as spark.driver.memory=8g"
    )

    def may_be_elsewhere(self) -> bool:
        """Whether Spark may see other files than this process does."""
        in_environment = any(name in os.environ for name in (ON_DATABRICKS, REMOTE, SUBMITTED))
        return in_environment or not self.spark.keys().isdisjoint(
            ("spark.master", "spark.hadoop.fs.defaultFS")
        )


class LakeSettings(SparkSettings):
    lake: LakeLocation = Field(
        description="the Delta tables: a folder, an object-store URI or catalog.schema"
    )

    def check_lake(self, *, create: bool = False) -> None:
        """What can be said of a local path without Spark."""
        if not is_folder(self.lake) or self.may_be_elsewhere():
            return
        folder = Path(self.lake)
        if any(path.is_file() for path in (folder, *folder.parents)):
            raise UsageError(f"--lake: {folder} is a file, or lies below one. Give a folder.")
        if not create and not any((folder / name).exists() for name in _SOURCE_TABLES):
            raise self.no_lake_error()

    def no_lake_error(self) -> UsageError:
        return UsageError(f"--lake: there is no lake at {self.lake}. Run `fetch` or `import` first.")
