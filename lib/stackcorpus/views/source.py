"""The release that the views are made from."""

from collections.abc import Iterator

import orjson

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.model.record import Thread
from stackcorpus.network.sites import site_of
from stackcorpus.release.collection import THREADS
from stackcorpus.release.folder import manifest_in
from stackcorpus.release.manifest import Manifest, Shard, site_of_shard
from stackcorpus.release.shard_files import open_lines
from stackcorpus.release.verify import open_threads
from stackcorpus.storage import Place
from stackcorpus.views.settings import ViewsSettings


def open_source(settings: ViewsSettings) -> Manifest:
    """Refuses all that can be seen to be wrong without Spark."""
    manifest = open_threads(settings.release, settings.out)
    if (there := manifest_in(Place(settings.out))) and THREADS.name in there["counts"]:
        raise UsageError(
            f"--out: {settings.out} holds threads, which views never replace. Give a new folder."
        )
    if absent := set(settings.site) - {site_of(site_of_shard(shard["path"])) for shard in manifest["shards"]}:
        raise UsageError(
            f"--site: the release has no {', '.join(sorted(absent))}. Its README.md lists its sites."
        )
    return manifest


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
