import re
from typing import Annotated

from pydantic import AfterValidator, Field

from stackcorpus.settings import COMMAND_LINE_ONLY, Endpoint, Location, Settings, Sites, is_uri

OFFICIAL_ITEM = "stackexchange"


def _folder(location: str) -> str:
    if is_uri(location):
        raise ValueError("must be a folder on a disk or a Volume")
    return location


def _item(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text, re.ASCII):
        raise ValueError("must be an item's id, such as stackexchange_20260930")
    return text


class DownloadSettings(Settings):
    site: Sites = Field(min_length=1, description="the hosts whose dumps to get, or `all`")
    # In a config file, these two name the release's folder and the crawl's server.
    out: Annotated[Location, AfterValidator(_folder), COMMAND_LINE_ONLY] = Field(
        description="the folder for the archives"
    )
    endpoint: Annotated[Endpoint | None, COMMAND_LINE_ONLY] = Field(
        None, description="a server to ask in place of archive.org"
    )
    item: Annotated[str, AfterValidator(_item)] = Field(
        OFFICIAL_ITEM, description="the archive.org item; the default is the official dump of April 2024"
    )
