"""What differs between two versions of the `threads` table."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import unified_diff

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.model.arrow_rows import Row
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.tables import RECORD_SCHEMA
from stackcorpus.threads.erasing import mentions_forgotten
from stackcorpus.threads.forgetting import Requests
from stackcorpus.threads.names import digest_of

_KEY = ["site", "question_id"]
_COMPARED = ["status", *(name for name in RECORD_SCHEMA.names if name not in _KEY)]


@dataclass(frozen=True)
class Changes:
    before: DataFrame
    after: DataFrame
    forgotten: Requests = field(default_factory=Requests)

    def threads(self) -> DataFrame:
        """`site`, `question_id`, `change` (added, removed or changed) and the `fields` that changed."""

        def digests(threads: DataFrame, name: str) -> DataFrame:
            # Only these cross the shuffle. JSON tells null from empty, which a plain hash does not.
            hashes = F.array(*(F.xxhash64(F.to_json(F.struct(column))) for column in _COMPARED))
            return threads.where(F.col("status") != "none").select(*_KEY, hashes.alias(name))

        pairs = digests(self.before, "old").join(digests(self.after, "new"), _KEY, "full")
        change = F.when(F.isnull("old"), "added").when(F.isnull("new"), "removed").otherwise("changed")
        fields = F.filter(F.lit(_COMPARED), lambda _, index: F.get("old", index) != F.get("new", index))
        return pairs.where(~F.col("old").eqNullSafe(F.col("new"))).select(
            *_KEY, change.alias("change"), fields.alias("fields")
        )

    def diffs(self, limit: int = 5) -> str:
        """Unified diffs of the first threads that changed."""
        keys = self.threads().select(*_KEY).orderBy(*_KEY).limit(limit).collect()
        old, new = (
            _records(threads, {key.question_id for key in keys}) for threads in (self.before, self.after)
        )
        lines: list[str] = []
        for site, question_id in keys:
            before, after = (records.get((site, question_id)) for records in (old, new))
            name = f"{site}/questions/{question_id}"
            if before and _may_hold(before, self.forgotten):
                lines.append(
                    f"{name} is not shown, because it may have held something that is now forgotten."
                )
            else:
                sides = list(_lines(before)), list(_lines(after))
                lines += unified_diff(*sides, f"before {name}", f"after {name}", lineterm="")
        return "\n".join(lines) or "No thread changed."


def _records(threads: DataFrame, question_ids: set[int]) -> dict[tuple[str, int], Row]:
    chosen = threads.where((F.col("status") != "none") & F.col("question_id").isin(sorted(question_ids)))
    rows = chosen.select(*RECORD_SCHEMA.names).toArrow().to_pylist()
    return {(row["site"], row["question_id"]): row for row in rows}


def _may_hold(thread: Row, requests: Requests) -> bool:
    """A user's name can stand in a thread without their id, but only where they have posted, or on a wiki."""
    forgotten = requests.of(thread["site"])
    names = (post["attribution"]["name"] or "" for _, post in posts_of_thread(thread))
    return (
        thread["question_id"] in forgotten.threads
        or any(digest_of(name) in digests for name in names for digests in forgotten.names.values())
        or mentions_forgotten(json.dumps(thread).encode(), thread["site"], requests)
    )


def _lines(thread: Row | None) -> Iterator[str]:
    for _, post in posts_of_thread(thread) if thread else ():
        for name, value in post.items():
            if name not in ("answers", "comments", "body_markdown"):
                yield f"{name}: {json.dumps(value, ensure_ascii=False)}"
        yield from (f"    {line}" for line in post["body_markdown"].split("\n"))
