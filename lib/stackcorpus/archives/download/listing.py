"""Which of an archive.org item's files are the dumps of the wanted sites."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.model.dump_row import DUMP_TABLES
from stackcorpus.network.sites import site_of
from stackcorpus.settings import ALL

# Only a name that fits this reaches the disk, so none can lead out of the folder.
_ARCHIVE = re.compile(rf"([a-z0-9.-]+\.(?:com|net))(?:-({'|'.join(DUMP_TABLES)}))?\.7z")


class ListedFile(BaseModel):
    name: str  # Its path in the item.
    size: int | None = None
    mtime: float = 0
    sha1: str | None = None
    md5: str | None = None


class _Listing(BaseModel):
    files: list[ListedFile] = []


@dataclass(frozen=True)
class Archive:
    path: str
    size: int
    algorithm: str
    checksum: str

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


def archives_in(listing: bytes, item: str, sites: Collection[str]) -> list[Archive]:
    """Of two copies, as under a site's old and new name, the later upload counts."""
    try:
        files = _Listing.model_validate_json(listing).files
    except ValidationError:
        raise StackcorpusError(
            f"The server's answer is no listing of the item {item}. Try again later."
        ) from None
    if not files:
        raise UsageError(f"--item: archive.org has no item {item}.")
    found: dict[tuple[str, str | None], ListedFile] = {}
    for file in sorted(files, key=lambda file: file.mtime):
        *folders, name = file.name.split("/")
        named = _ARCHIVE.fullmatch(name)
        if named and (site := site_of(named[1])) and {"", ".."}.isdisjoint(folders):
            found[site, named[2]] = file
    listed = {site for site, _ in found}
    if absent := [site for site in sites if site not in listed and not (site == ALL and listed)]:
        raise UsageError(f"--site: the item {item} has no dump of {', '.join(absent)}. Try another --item.")
    wanted = (file for (site, _), file in found.items() if ALL in sites or site in sites)
    return sorted(map(_archive, wanted), key=lambda archive: archive.name)


def _archive(file: ListedFile) -> Archive:
    checksum = (file.sha1 or file.md5 or "").lower()
    if file.size is None or not re.fullmatch("[0-9a-f]{32,40}", checksum):
        raise StackcorpusError(f"The listing has no size or checksum for {file.name!a}. Try again later.")
    return Archive(file.name, file.size, "sha1" if file.sha1 else "md5", checksum)
