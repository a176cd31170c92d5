"""Settings of `export` and `verify`."""

from typing import Annotated

from pydantic import Field

from stackcorpus.quality.settings import ExpectationsFile, ValidateSettings
from stackcorpus.release.settings import OutputSettings
from stackcorpus.settings import POSITIONAL, Location, SparkSettings


class ExportSettings(OutputSettings, ValidateSettings):
    pass


class VerifySettings(SparkSettings):
    dir: Annotated[Location, POSITIONAL] = Field(description="the folder of a release, or of its views")
    expectations: ExpectationsFile = None
