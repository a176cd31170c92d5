"""What the writer and `verify` must know about the records under one top folder."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from stackcorpus.model.added_columns import AddedColumn, describe, thread_shape
from stackcorpus.model.record import Thread
from stackcorpus.release.manifest import Manifest

Record = dict[str, Any]
KindAndPost = tuple[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Collection:
    name: str  # The top folder.
    shape: type  # A TypedDict.
    # Lists a record's posts, each with the kind to count it under. It runs on executors.
    # A post has `link`, `content_license` and `attribution`.
    posts: Callable[[Record], Iterable[KindAndPost]]
    added_columns: list[AddedColumn] = field(default_factory=list, compare=False)


def posts_of_thread(thread: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """In reading order: each comment follows the post that it stands under."""
    for post in (thread, *thread["answers"]):
        yield "questions" if post is thread else "answers", post
        for comment in post["comments"]:
            yield "comments", comment


THREADS: Collection = Collection("threads", Thread, posts_of_thread)


def threads_with(added: pa.Schema) -> Collection:
    """Threads with further top-level columns."""
    return threads_of({"added_columns": describe(added)})


def threads_of(manifest: Manifest) -> Collection:
    """Threads as this release has them."""
    added = manifest.get("added_columns")
    return Collection(THREADS.name, thread_shape(added), posts_of_thread, added) if added else THREADS


def count_faults(manifest: Manifest) -> list[str]:
    """Where the posts found in a release's shards are not those that its ledger says were shipped."""
    licenses = manifest["counts"].get(THREADS.name, {}).get("licenses", {})
    found = {kind: sum(licenses.get(kind, {}).values()) for kind in ("questions", "answers", "comments")}
    said = {kind: manifest["ledger"].get(kind, {}).get("shipped", 0) for kind in found}
    return [
        f"The shards hold {found[kind]:,} {kind}, and the ledger says {said[kind]:,}."
        for kind in found
        if found[kind] != said[kind]
    ]
