"""Files on a disk, a Volume or an object store, reached the same way from the driver and from executors."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

import pyarrow as pa
from pyarrow import fs

from stackcorpus.settings import is_uri, volume_as_path

# Spark takes these paths as they are written. In any other URI, the path is percent-encoded.
_IN_A_BUCKET = re.compile(r"(s3|gs)a?://([^/]+)(.*)", re.DOTALL)


@cache
def _bucket(uri: str) -> fs.FileSystem:
    """Connecting looks up the region and the credentials, which is too slow to do for each file."""
    return fs.FileSystem.from_uri(uri)[0]


@dataclass(frozen=True)
class Place:
    """A file or a folder. Credentials and endpoints come from the store's usual variables."""

    location: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "location", volume_as_path(self.location))

    def __truediv__(self, name: str) -> "Place":
        is_encoded = is_uri(self.location) and not _IN_A_BUCKET.fullmatch(self.location)
        return Place(posixpath.join(self.location, quote(name, safe="/=") if is_encoded else name))

    def __str__(self) -> str:
        return self.location

    def resolve(self) -> tuple[fs.FileSystem, str]:
        if not is_uri(self.location):
            return fs.LocalFileSystem(), self.location
        if found := _IN_A_BUCKET.fullmatch(self.location):
            return _bucket(f"{found[1]}://{found[2]}"), found[2] + found[3]
        filesystem, path = fs.FileSystem.from_uri(self.location)
        return filesystem, path

    def exists(self) -> bool:
        filesystem, path = self.resolve()
        return bool(filesystem.get_file_info(path).type != fs.FileType.NotFound)

    def is_reachable(self) -> bool:
        """False where Arrow knows no such store, or has no credentials for it."""
        try:
            self.exists()
        except (OSError, pa.ArrowException):
            return False
        return True

    def is_file(self) -> bool:
        filesystem, path = self.resolve()
        return bool(filesystem.get_file_info(path).is_file)

    def files(self) -> dict[str, int]:
        """The size of every file below this folder, by its relative path."""
        filesystem, path = self.resolve()
        found = filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=True))
        return {posixpath.relpath(info.path, path): info.size for info in found if info.is_file}

    def open(self) -> pa.NativeFile:
        """The stored bytes, seekable."""
        filesystem, path = self.resolve()
        return filesystem.open_input_file(path)

    @contextmanager
    def create(self) -> Iterator[pa.NativeFile]:
        filesystem, path = self.resolve()
        if filesystem.type_name not in ("s3", "gcs"):
            filesystem.create_dir(posixpath.dirname(path))
        with filesystem.open_output_stream(path, compression=None) as file:
            yield file

    def read(self) -> bytes:
        with self.open() as file:
            return bytes(file.read())

    def write(self, content: bytes) -> None:
        with self.create() as file:
            file.write(content)

    def delete(self) -> None:
        filesystem, path = self.resolve()
        filesystem.delete_file(path)
