"""Gets an item's listing and its files over HTTP."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.exceptions import RetryError

from stackcorpus import __version__
from stackcorpus.archives.download.listing import Archive
from stackcorpus.errors import StackcorpusError
from stackcorpus.progress import say

ARCHIVE_ORG = "https://archive.org"
_TIMEOUT_SECONDS = 120
_TRIES_WITHOUT_GAIN = 3
# It waits as long as a Retry-After header says.
_RETRY = urllib3.Retry(total=6, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504))


class BadFileError(StackcorpusError):
    """One file cannot be had, though the others may."""


class Item:
    def __init__(self, name: str, endpoint: str | None) -> None:
        self._name, self._server = name, (endpoint or ARCHIVE_ORG).rstrip("/")
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"stackcorpus/{__version__} (downloads Stack Exchange's data dumps)"
        )
        self._session.trust_env = endpoint is None  # An endpoint gets everything, so no proxy may.
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=_RETRY))

    def listing(self) -> bytes:
        reply = self._get(f"metadata/{self._name}")
        return b"{}" if reply.status_code == 404 else reply.content

    def download(self, archive: Archive, folder: Path, on_progress: Callable[[int], None]) -> None:
        """Goes on from a partial file. Only a file with the listed checksum gets the archive's name."""
        partial = partial_file(archive, folder)
        was_begun = partial.exists()
        self._complete(archive, partial, on_progress)
        if is_intact(archive, partial):
            _keep_aside(folder / archive.name)
            partial.rename(folder / archive.name)
            return
        partial.unlink()
        if not was_begun:
            raise BadFileError(f"{archive.name} does not have the checksum that is listed for it")
        self.download(archive, folder, on_progress)  # The damage may have been in the earlier part.

    def _complete(self, archive: Archive, partial: Path, on_progress: Callable[[int], None]) -> None:
        furthest, tries = bytes_in(partial), 0
        while not partial.exists() or bytes_in(partial) < archive.size:
            if tries == _TRIES_WITHOUT_GAIN:
                raise BadFileError(f"{archive.name} keeps breaking off after {furthest:,} bytes")
            with suppress(urllib3.exceptions.HTTPError):  # The connection broke off.
                self._append(archive, partial, on_progress)
            tries = 0 if bytes_in(partial) > furthest else tries + 1
            furthest = max(furthest, bytes_in(partial))

    def _append(self, archive: Archive, partial: Path, on_progress: Callable[[int], None]) -> None:
        start = bytes_in(partial)
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        with self._get(f"download/{self._name}/{quote(archive.path)}", headers=headers, stream=True) as reply:
            if reply.status_code not in (200, 206):
                raise BadFileError(f"{archive.name} was answered with status {reply.status_code}")
            length = reply.raw.length_remaining
            if reply.status_code == 200 and length not in (None, archive.size):
                raise BadFileError(
                    f"{archive.name} was answered with {length:,} bytes instead of {archive.size:,}"
                )
            done = start if reply.status_code == 206 else 0  # A server may ignore the range.
            with partial.open("ab" if start else "wb") as file:
                while done <= archive.size and (data := reply.raw.read1(2**20, decode_content=True)):
                    # What the file has is never written again, since the reply may be an error page.
                    file.write(data[max(start - done, 0) :])
                    done += len(data)
                    on_progress(done)

    def _get(self, path: str, **options: Any) -> requests.Response:
        try:
            return self._session.get(f"{self._server}/{path}", timeout=_TIMEOUT_SECONDS, **options)
        except requests.RequestException as error:
            cause = "is busy or failing" if isinstance(error, RetryError) else "cannot be reached"
            raise StackcorpusError(f"{self._server} {cause}. Run the same command later to go on.") from None


def partial_file(archive: Archive, folder: Path) -> Path:
    """With the checksum in its name, so that it is never continued from another item's file."""
    return folder / f"{archive.name}.{archive.checksum[:8]}.part"


def bytes_in(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def is_intact(archive: Archive, path: Path) -> bool:
    if not path.is_file() or bytes_in(path) != archive.size:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, archive.algorithm).hexdigest() == archive.checksum


def _keep_aside(path: Path) -> None:
    """Another file of the same name may be a dump that cannot be had again."""
    if path.exists():
        names = (path.with_name(f"{path.name}.{number}.old") for number in count(1))
        aside = path.rename(next(name for name in names if not name.exists()))
        say(f"{path.name} was there with other content. That file is now {aside.name}.")
