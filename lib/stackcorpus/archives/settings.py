from typing import Annotated

from pydantic import Field

from stackcorpus.settings import COMMAND_LINE_ONLY, POSITIONAL, LakeSettings, Location, Site


class ImportSettings(LakeSettings):
    paths: Annotated[list[Location], POSITIONAL] = Field(
        min_length=1,
        description="saved pages, WARC files, API replies, dumps (.7z, .zip or XML), or folders of them",
    )
    site: Annotated[Site | None, COMMAND_LINE_ONLY] = Field(
        None, description="the host of a dump or an API reply that does not name it"
    )
    replace: Annotated[bool, COMMAND_LINE_ONLY] = Field(
        False, description="replace a site's dump even by an older one, or by one that lacks tables or posts"
    )
