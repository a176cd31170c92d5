"""What `verify` checks in a folder of views, beyond hashes, schemas and credits."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import orjson
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from stackcorpus.progress import counted
from stackcorpus.release.collection import Collection, Record
from stackcorpus.release.manifest import Manifest, Shard
from stackcorpus.release.reader import map_shards
from stackcorpus.release.shard_files import open_lines
from stackcorpus.storage import Place
from stackcorpus.views.account import sizes
from stackcorpus.views.credentials import find_secrets
from stackcorpus.views.records import VIEWS, texts_of
from stackcorpus.views.settings import Recipe
from stackcorpus.views.splits import SPLITS

_RECORDS = pa.schema((name, pa.string()) for name in ("view", "split", "thread", "id", "fault"))
_READ_BYTES = 8 << 20
_TURNS = {"sft": 2, "preference": 3}
_BOUNDARY = re.compile(r"\n</(?:question|answer|comment)>\n\n<(answer|comment)>(?=\n)")


def collections(manifest: Manifest) -> list[Collection]:
    return list(VIEWS.values())


def check(spark: SparkSession, location: str, manifest: Manifest, expectations: Path | None) -> list[str]:
    recipe = Recipe.model_validate({name: manifest["settings"][name] for name in Recipe.model_fields})
    records = map_shards(spark, manifest["shards"], partial(_summaries, Place(location), recipe), _RECORDS)
    ids = F.collect_list(F.struct("view", "id"))
    threads = records.groupBy("thread").agg(
        F.sort_array(F.collect_set("view")).alias("views"),
        F.when(F.size(F.collect_set("split")) > 1, "lies in more than one split")
        .when(F.size(F.array_distinct(ids)) < F.size(ids), "has a record twice")
        .otherwise(F.min("fault"))
        .alias("fault"),
    )
    groups = threads.groupBy("views", "fault").agg(F.count("*"), F.min("thread")).collect()
    used: Counter[str] = Counter()
    faults = []
    for views, fault, count, first in groups:
        used.update(dict.fromkeys(views, count))
        if fault:
            faults.append(f"{first} {fault}" + (f", like {count - 1:,} more." if count > 1 else "."))
    return [*sorted(faults), *_count_faults(manifest, used)]


def _count_faults(manifest: Manifest, used: Counter[str]) -> Iterator[str]:
    for name in VIEWS:
        view, shipped = manifest["views"][name], manifest["ledger"][name]["shipped"]
        if not used[name] == shipped == view["threads"]:
            yield f"{name} holds {counted(used[name], 'thread')}, which is not what the manifest says."
        for splits, stated in ((SPLITS, view), *(((split,), view["splits"][split]) for split in SPLITS)):
            if not sizes(manifest["shards"], name, splits).items() <= stated.items():
                yield f"The manifest's figures for {name} are not those of its shards."
                break


def _summaries(root: Place, recipe: Recipe, shard: Shard) -> Iterator[pa.RecordBatch]:
    view, split, *_ = shard["path"].split("/")
    with open_lines(root / shard["path"]) as file:
        while lines := file.readlines(_READ_BYTES):
            rows = [
                (view, split, record["metadata"]["url"], record["id"], record_fault(view, record, recipe))
                for record in map(orjson.loads, lines)
            ]
            yield pa.record_batch(list(zip(*rows, strict=True)), _RECORDS)


def record_fault(view: str, record: Record, recipe: Recipe) -> str | None:
    posts, texts = record["metadata"]["posts"], texts_of(record)
    kinds = [post["kind"] for post in posts]
    if view == "pretrain":
        is_credited = _credits_every_part(texts[0], kinds)
    else:
        is_credited = kinds == ["question", *["answer"] * (len(texts) - 1)] and len(texts) == _TURNS[view]
    if not is_credited:
        return "does not credit the posts in its text"
    if recipe.license and any(post["content_license"] not in recipe.license for post in posts):
        return "has a post under a licence that was filtered out"
    if recipe.redact and any("wallet" not in kind for text in texts for kind in find_secrets(text).values()):
        return "holds a credential"
    return None if view == "pretrain" else _answer_fault(posts[1:], recipe)


def _credits_every_part(text: str, kinds: list[str]) -> bool:
    # Outside code, a post cannot hold a boundary. Inside it, one can be quoted.
    marked = ["question", *_BOUNDARY.findall(text)]
    return marked == kinds or ("```" in text and len(marked) > len(kinds))


def _answer_fault(answers: list[Record], recipe: Recipe) -> str | None:
    best, *others = answers
    if best["score"] is None or best["score"] < recipe.min_answer_score:
        return "has an answer that scores too low"
    for rejected in others:
        if rejected["score"] is None or best["score"] - rejected["score"] < recipe.min_margin:
            return "has a pair with too small a margin"
        if recipe.chosen_later and best["creation_date"] <= rejected["creation_date"]:
            return "has a pair whose chosen answer is not the later one"
    return None
