"""The folder of a release: which files in it are ours, and how a new release takes the old one's place.

A release is written and checked as a draft, under `_unfinished/`. The swap then deletes the old manifest,
exchanges the files, and moves the new manifest in. So a folder with a manifest holds a whole release, and
a folder that has lost its manifest holds a draft from which the swap can be completed.
"""

import json
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from uuid import uuid4

import pyarrow as pa
from pyarrow import fs

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.progress import say
from stackcorpus.release.manifest import (
    MANIFEST,
    Manifest,
    collection_of,
    files_of,
    listed_files,
    read_manifest,
)
from stackcorpus.release.settings import OutputSettings
from stackcorpus.settings import is_uri
from stackcorpus.spark.lock import locked
from stackcorpus.storage import Place

UNFINISHED = "_unfinished"
_SWAP = ".swap.json"
# Each run has a draft of its own, so a task that outlives a killed driver cannot write into the next one.
_DRAFT = re.compile(rf"{UNFINISHED}/[0-9a-f]{{32}}(?=/)")
# Format 1 wrote in place, after listing the names of its files here.
_FORMAT_1_NOTE = re.compile(rf"{UNFINISHED}/(files\.json|[0-9a-f]{{32}}\.(tmp|reserved))")
_LARGEST_SHARD_IN_A_STORE = 4_000_000_000  # S3 moves an object by copying it, and copies at most 5 GB.
_MOVES_AT_ONCE = 16


@dataclass(frozen=True)
class Draft:
    """A release that is being written. Executors use it too."""

    root: Place
    name: str

    @property
    def place(self) -> Place:
        return self.root / self.name

    @contextmanager
    def create(self, name: str) -> Iterator[pa.NativeFile]:
        """A file that appears whole or not at all, as an object in a store does by itself."""
        written = f".{uuid4().hex}" if _is_local(self.root) else name
        with (self.place / written).create() as file:
            yield file
        if written != name:
            _move(self.place / written, self.place / name)

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        with self.create(name) as file:
            file.writelines([content] if isinstance(content, bytes) else content)

    def leave_scratch(self, content: bytes) -> str:
        """The name, under `root`, of a file that a task hands to the driver. It goes with the draft."""
        name = f".{uuid4().hex}.tmp"
        self.write(name, content)
        return f"{self.name}/{name}"

    def publish(self, manifest: bytes) -> None:
        """Take the old release's place. A listed file that the draft lacks is kept from that release."""
        names, ours = listed_files(json.loads(manifest)), _our_files(self.root)
        _refuse_to_touch(self.root, ours, json.loads(manifest))
        swap = {"replaces_a_release": MANIFEST in ours, "obsolete": sorted(ours - {MANIFEST, *names})}
        self.write(_SWAP, json.dumps(swap).encode())
        self.write(MANIFEST, manifest)
        _delete(self.root, ours & {MANIFEST})
        self.complete_swap()

    def complete_swap(self) -> None:
        """Safe to repeat, wherever it was stopped."""
        _delete(
            self.root, visible_files(self.root).keys() & json.loads((self.place / _SWAP).read())["obsolete"]
        )
        waiting = listed_files(read_manifest(self.place)).keys() & self.place.files()
        with ThreadPoolExecutor(_MOVES_AT_ONCE) as pool:
            list(pool.map(lambda name: _move(self.place / name, self.root / name), waiting))
        _move(self.place / MANIFEST, self.root / MANIFEST)


@contextmanager
def drafting(settings: OutputSettings, command: str = "export") -> Iterator[Draft]:
    """A new draft in --out, which nobody else may write to meanwhile."""
    root = Place(settings.out)
    is_new = not root.exists()
    try:
        with locked(root, command):
            check_out(settings)
            if cut_short := _cut_short(root):
                cut_short.complete_swap()
                say(
                    f"An earlier run was stopped while it moved its files into {root}. They are in place now."
                )
            _discard_drafts(root)
            try:
                yield Draft(root, f"{UNFINISHED}/{uuid4().hex}")
            finally:
                # A task may still be writing. What it leaves goes in the next run.
                with suppress(OSError):
                    if not _cut_short(root):
                        _discard_drafts(root)
    finally:
        if is_new:
            _remove_if_empty(root)


def visible_files(root: Place) -> dict[str, int]:
    """Leaves out drafts, and what git, the Hub's client and file managers put into a folder."""
    return {
        name: size for name, size in root.files().items() if not ("/." in f"/{name}" or _DRAFT.match(name))
    }


def drafts_in(root: Place) -> list[Draft]:
    names = {found[0] for name in _work_files(root) if (found := _DRAFT.match(name))}
    return [Draft(root, name) for name in sorted(names)]


def is_unfinished(root: Place) -> bool:
    return bool(_format_1_notes(root) or (drafts_in(root) and not (root / MANIFEST).exists()))


def manifest_in(root: Place) -> Manifest | None:
    """Of the release that the folder holds, or will hold once a stopped swap is completed."""
    draft = _cut_short(root)
    return _readable_manifest(draft.place if draft else root)


def check_out(settings: OutputSettings) -> None:
    """Refuse an --out that cannot take the release. It needs no Spark and changes nothing."""
    root = Place(settings.out)
    if root.is_file():
        raise UsageError(f"--out: {root} is a file. Give a new folder.")
    if not is_uri(settings.out):
        _require_writable(Path(settings.out))
    elif settings.shard_size > _LARGEST_SHARD_IN_A_STORE:
        raise UsageError("--shard-size: an object store cannot move shards of that size. Give at most 4GB.")
    if draft := _cut_short(root):
        needs_overwrite = json.loads((draft.place / _SWAP).read())["replaces_a_release"]
    elif is_unfinished(root) or not (files := visible_files(root)):
        return
    elif manifest := _readable_manifest(root):
        needs_overwrite = True
        if settings.overwrite:
            _refuse_to_touch(root, _our_files(root), manifest)
    else:
        raise UsageError(
            f"--out: {root} is no release, and holds other files, such as {min(files)}. Give a new folder."
        )
    if needs_overwrite and not settings.overwrite:
        raise UsageError(f"--out: {root} holds a release. Pass --overwrite to replace it.")


def _require_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not nearest.is_dir():
        raise UsageError(f"--out: {nearest} is a file, so it cannot hold {folder}. Give a new folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UsageError(f"--out: you may not write in {nearest}. Give another folder.")


def _readable_manifest(folder: Place) -> Manifest | None:
    try:
        return read_manifest(folder)
    except StackcorpusError:
        return None


def _cut_short(root: Place) -> Draft | None:
    """The draft whose swap has begun, and not ended."""
    if (root / MANIFEST).exists():
        return None
    return next((draft for draft in drafts_in(root) if _readable_manifest(draft.place)), None)


def _work_files(root: Place) -> list[str]:
    folder = root / UNFINISHED
    return [] if folder.is_file() else [f"{UNFINISHED}/{name}" for name in folder.files()]


def _format_1_notes(root: Place) -> list[str]:
    return list(filter(_FORMAT_1_NOTE.fullmatch, _work_files(root)))


def _our_files(root: Place) -> set[str]:
    """What a swap may replace or delete."""
    manifest = _readable_manifest(root)
    names = {MANIFEST, *listed_files(manifest)} if manifest else set()
    for note in _format_1_notes(root):
        names.add(note)
        if note.endswith(".json"):
            names.update(json.loads((root / note).read() or b"[]"))
        elif note.endswith(".reserved"):
            names.add((root / note).read().decode())
    return names & visible_files(root).keys()


def _refuse_to_touch(root: Place, ours: Collection[str], manifest: Manifest) -> None:
    """A stranger's file must not be replaced, nor lie among the shards, where loaders would read it."""
    names = {MANIFEST, *listed_files(manifest)}
    folders = {str(parent) for name in names for parent in PurePosixPath(name).parents}
    of_shards = {collection_of(file["path"]) for file in files_of(manifest["shards"])}
    for other in sorted(visible_files(root).keys() - ours):
        is_taken = names.intersection([other, *map(str, PurePosixPath(other).parents)])
        if is_taken or other in folders or collection_of(other) in of_shards:
            raise UsageError(
                f"--out: {root / other} was not written by stackcorpus and is in the way. "
                "Move it, or give a new folder."
            )


def _discard_drafts(root: Place) -> None:
    filesystem, path = root.resolve()
    # Listed as folders, because a draft whose files have all been moved has none left.
    selector = fs.FileSelector(f"{path}/{UNFINISHED}", allow_not_found=True)
    entries = filesystem.get_file_info(selector)
    drafts = [entry.path for entry in entries if _DRAFT.match(f"{UNFINISHED}/{entry.base_name}/")]
    for folder in [selector.base_dir] if drafts and len(drafts) == len(entries) else drafts:
        with suppress(FileNotFoundError):  # A store can list a folder that it has already dropped.
            filesystem.delete_dir(folder)


def _is_local(place: Place) -> bool:
    return bool(place.resolve()[0].type_name == "local")


def _move(source: Place, target: Place) -> None:
    filesystem, path = target.resolve()
    if filesystem.type_name not in ("s3", "gcs"):
        filesystem.create_dir(posixpath.dirname(path))
    filesystem.move(source.resolve()[1], path)


def _delete(root: Place, names: Iterable[str]) -> None:
    for name in names:
        (root / name).delete()
        for parent in PurePosixPath(name).parents[:-1]:
            _remove_if_empty(root / str(parent))


def _remove_if_empty(folder: Place) -> None:
    if _is_local(folder):
        with suppress(OSError):
            os.rmdir(folder.resolve()[1])
