"""Where a release goes, and in what form."""

from typing import Literal

from pydantic import ByteSize, Field

from stackcorpus.settings import Location, SparkSettings

Compression = Literal["none", "gzip", "zstd"]


class OutputSettings(SparkSettings):
    out: Location = Field(description="the release: a new folder or an object-store URI")
    overwrite: bool = Field(False, description="replace the release that is there")
    compression: Compression = Field("none", description="of the JSON Lines shards")
    parquet: bool = Field(False, description="also write each shard as Parquet")
    shard_size: ByteSize = Field(
        "128MB", validate_default=True, ge=10_000, description="size of a shard before compression"
    )
