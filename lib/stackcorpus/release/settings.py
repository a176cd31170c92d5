"""Where a release goes, and in what form."""

from typing import Annotated, Literal

from pydantic import ByteSize, Field

from stackcorpus.settings import POSITIONAL, Location, SparkSettings

Compression = Literal["none", "gzip", "zstd"]


class OutputSettings(SparkSettings):
    out: Location = Field(description="the release: a new folder or an object-store URI")
    overwrite: bool = Field(False, description="replace the release that is there")
    format: Literal["jsonl", "parquet"] = Field("jsonl", description="of the shards")
    compression: Compression = Field("none", description="of the JSON Lines shards")
    parquet: bool = Field(False, description="write Parquet beside the JSON Lines")
    shard_size: ByteSize = Field(
        "128MB", validate_default=True, ge=10_000, description="size of a shard before compression"
    )


class DiffSettings(OutputSettings):
    old: Annotated[Location, POSITIONAL] = Field(description="the release that the customer has")
    new: Annotated[Location, POSITIONAL] = Field(description="the later release")
    out: Location = Field(
        default_factory=str, description="write a delivery to this new folder or object-store URI"
    )
    overwrite: bool = Field(False, description="replace the delivery that is there")
    counters: bool = Field(
        False, description="take views, scores, reputation and the snapshot date for changes"
    )
