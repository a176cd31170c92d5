"""The release that the views are made from."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.model.record import Thread
from stackcorpus.release.collection import THREADS
from stackcorpus.release.folder import manifest_in
from stackcorpus.release.manifest import Manifest, Shard, site_of_shard
from stackcorpus.release.reader import open_release
from stackcorpus.release.shard_files import open_lines
from stackcorpus.release.verify import check_folder
from stackcorpus.settings import is_uri
from stackcorpus.storage import Place
from stackcorpus.views.settings import ViewsSettings


def open_source(settings: ViewsSettings) -> Manifest:
    """Refuses all that can be seen to be wrong without Spark."""
    root = Place(settings.release)
    if root.is_file() or not root.exists():
        raise UsageError(f"{root} is not a folder. Give the folder that `build` wrote.")
    if _resolved(settings.out).is_relative_to(_resolved(settings.release)):
        raise UsageError(f"--out: {settings.out} would change the release. Give a folder outside it.")
    if (there := manifest_in(Place(settings.out))) and THREADS.name in there["counts"]:
        raise UsageError(
            f"--out: {settings.out} holds threads, which views never replace. Give a new folder."
        )
    manifest = open_release(settings.release)
    if manifest["kind"] != THREADS.name:
        raise UsageError(f"{root} holds {manifest['kind']}, not threads. Give the folder that `build` wrote.")
    check_folder(root, manifest)
    if absent := set(settings.site) - set(map(site_of, manifest["shards"])):
        raise UsageError(
            f"--site: the release has no {', '.join(sorted(absent))}. Its README.md lists its sites."
        )
    return manifest


def _resolved(location: str) -> Path:
    return Path(location) if is_uri(location) else Path(location).resolve()


def site_of(shard: Shard) -> str:
    return site_of_shard(shard["path"]) or ""


def threads_in(root: Place, shard: Shard) -> Iterator[Thread]:
    with open_lines(root / shard["path"]) as lines:
        for number, line in enumerate(lines, 1):
            try:
                thread: Thread = orjson.loads(line)
            except orjson.JSONDecodeError:
                thread = {}  # type: ignore[typeddict-item]
            if not isinstance(thread, dict) or thread.keys() < Thread.__required_keys__:
                raise StackcorpusError(
                    f"{shard['path']}, line {number}, is no thread. Run `verify` on {root}."
                )
            yield thread
