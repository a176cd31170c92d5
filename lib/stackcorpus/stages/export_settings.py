"""Settings of `export` and `verify`."""

from typing import Annotated

from pydantic import Field

from stackcorpus.quality.settings import ExpectationsFile, ValidateSettings
from stackcorpus.release.settings import OutputSettings
from stackcorpus.settings import POSITIONAL, Location, SparkSettings


class ExportSettings(OutputSettings, ValidateSettings):
    redact: bool = Field(
        False,
        description="mask credentials, e-mail and IP addresses as the views do, and leave out reputation",
    )


class VerifySettings(SparkSettings):
    dir: Annotated[Location, POSITIONAL] = Field(
        description="the folder of a release, of views or of a delivery"
    )
    expectations: ExpectationsFile = None
