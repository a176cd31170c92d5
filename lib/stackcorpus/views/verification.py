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

from stackcorpus.model.arrow_rows import batches_of
from stackcorpus.progress import counted
from stackcorpus.release.collection import Collection, Record
from stackcorpus.release.manifest import Manifest, Shard
from stackcorpus.release.reader import map_shards
from stackcorpus.release.shard_files import open_lines
from stackcorpus.storage import Place
from stackcorpus.views import format_1
from stackcorpus.views.account import sizes
from stackcorpus.views.answers import is_clearly_better
from stackcorpus.views.forgery import TAG, has_control_token
from stackcorpus.views.masks import unmasked_kinds
from stackcorpus.views.records import VIEWS, texts_of
from stackcorpus.views.rules import MASKS
from stackcorpus.views.settings import Recipe
from stackcorpus.views.splits import SPLITS

_SUMMARIES = pa.schema(
    (name, pa.string()) for name in ("view", "split", "thread", "id", "target", "rejected", "fault")
)
_BORDER = re.compile(r"\n</(?:question|answer|comment)>\n\n<(?:answer|comment)>(?=\n)")
# The posts that a record credits, by its view or by its kind of pair.
_CREDITS = {
    "sft": ["question", "answer"],
    "preference": ["question", "answer", "answer"],
    "question-answer": ["question", "answer"],
    "title-body": ["question"],
    "duplicate-original": ["question", "question"],
}


def _recipe(manifest: Manifest) -> Recipe:
    settings = format_1.SETTINGS | manifest["settings"]
    return Recipe.model_validate({name: settings[name] for name in Recipe.model_fields if name in settings})


def collections(manifest: Manifest) -> list[Collection]:
    return format_1.COLLECTIONS if manifest["format_version"] == 1 else list(VIEWS.values())


def check(spark: SparkSession, location: str, manifest: Manifest, expectations: Path | None) -> list[str]:
    recipe = _recipe(manifest)
    unpromised = format_1.UNMASKED if manifest["format_version"] == 1 else frozenset()
    summarise = partial(_summaries, Place(location), recipe, unpromised)
    records = map_shards(
        spark, manifest["shards"], lambda shard: batches_of(summarise(shard), _SUMMARIES), _SUMMARIES
    )
    ids = F.collect_list(F.struct("view", "id"))
    rejects_target = F.arrays_overlap(F.collect_set("target"), F.collect_set("rejected"))
    threads = records.groupBy("thread").agg(
        F.sort_array(F.collect_set("view")).alias("views"),
        F.when(F.size(F.collect_set("split")) > 1, "lies in more than one split")
        .when(F.size(F.array_distinct(ids)) < F.size(ids), "has a record twice")
        .when(
            rejects_target & F.lit("chat-target" in recipe.rules), "has a pair that rejects its chat answer"
        )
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
    return [*sorted(faults), *_count_faults(manifest, recipe, used)]


def _count_faults(manifest: Manifest, recipe: Recipe, used: Counter[str]) -> Iterator[str]:
    for name in recipe.view:
        view, shipped = manifest["views"][name], manifest["ledger"][name]["shipped"]
        if not used[name] == shipped == view["threads"]:
            yield f"{name} holds {counted(used[name], 'thread')}, which is not what the manifest says."
        for splits, stated in ((SPLITS, view), *(((split,), view["splits"][split]) for split in SPLITS)):
            if not sizes(manifest["shards"], name, splits).items() <= stated.items():
                yield f"The manifest's figures for {name} are not those of its shards."
                break


def _summaries(root: Place, recipe: Recipe, unpromised: frozenset[str], shard: Shard) -> Iterator[Record]:
    view, split, *_ = shard["path"].split("/")
    with open_lines(root / shard["path"]) as lines:
        for record in map(orjson.loads, lines):
            last_post = record["metadata"]["posts"][-1]["link"]
            yield {
                "view": view,
                "split": split,
                "thread": record["metadata"]["url"],
                "id": record["id"],
                "target": last_post if view == "sft" else None,
                "rejected": last_post if view == "preference" else None,
                "fault": record_fault(view, record, recipe, unpromised),
            }


def record_fault(
    view: str, record: Record, recipe: Recipe, unpromised: frozenset[str] = frozenset()
) -> str | None:
    """`unpromised` are kinds of credential that may stay."""
    posts, texts = record["metadata"]["posts"], texts_of(record)
    kinds = [post["kind"] for post in posts]
    if view == "pretrain":
        if fault := _tag_fault(texts[0], kinds, recipe):
            return fault
    elif kinds != _CREDITS[record["metadata"].get("pair", view)] or len(texts) != max(2, len(kinds)):
        return "does not credit the posts in its text"
    if recipe.license and any(post["content_license"] not in recipe.license for post in posts):
        return "has a post under a licence that was filtered out"
    if "control-token" in recipe.rules and any(map(has_control_token, texts)):
        return "holds a model's control token"
    if unmasked := {kind for text in texts for kind in unmasked_kinds(text, recipe.rules)} - unpromised:
        return (
            "holds a credential"
            if unmasked.difference(MASKS)
            else "holds an e-mail address or a public IP address"
        )
    answers = [post for post in posts if post["kind"] == "answer"]
    if view == "pretrain":
        has_negative = "negative-score" in recipe.rules and any((post["score"] or 0) < 0 for post in answers)
        return "has an answer with a negative score" if has_negative else None
    return _answer_fault(answers, recipe) if answers else None


def _tag_fault(text: str, kinds: list[str], recipe: Recipe) -> str | None:
    tags, expected = TAG.findall(text), [f"<{slash}{kind}>" for kind in kinds for slash in ("", "/")]
    remaining = iter(tags)
    if not all(tag in remaining for tag in expected):
        return "credits a post that is not in its text"
    if tags == expected:
        return None
    if "forged-tag" in recipe.rules:
        return "does not credit the posts in its text, or has a forged tag"
    # With the rule off, a post may quote a tag. Only code can quote the whole border between two posts.
    is_credited = "```" in text or len(_BORDER.findall(text)) < len(kinds)
    return None if is_credited else "does not credit the posts in its text"


def _answer_fault(answers: list[Record], recipe: Recipe) -> str | None:
    best, *others = answers
    if best["score"] is None or best["score"] < recipe.min_answer_score:
        return "has an answer that scores too low"
    for rejected in others:
        if rejected["score"] is None or not is_clearly_better(best["score"], rejected["score"], recipe):
            return "has a pair with too small a margin or ratio"
        if recipe.chosen_later and best["creation_date"] <= rejected["creation_date"]:
            return "has a pair whose chosen answer is not the later one"
        if "accepted" in recipe.rules and rejected["is_accepted"]:
            return "has a pair that rejects the accepted answer"
        if "well-received" in recipe.rules and rejected["score"] > recipe.max_rejected_score:
            return "has a pair that rejects a well-received answer"
    return None
