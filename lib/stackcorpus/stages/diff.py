"""`diff`: compares two releases from their folders alone, and writes a delivery."""

from dataclasses import dataclass

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.model.shapes import json_schema
from stackcorpus.progress import counted, step
from stackcorpus.release.collection import threads_of
from stackcorpus.release.diff.comparison import Comparer
from stackcorpus.release.diff.pairing import id_ranges, spans_by_site
from stackcorpus.release.diff.report import NEW_CARD, account, change_lines, delivery_card
from stackcorpus.release.folder import manifest_in
from stackcorpus.release.manifest import Manifest, as_json, manifest_sha256, start_manifest
from stackcorpus.release.settings import DiffSettings
from stackcorpus.release.shard_writer import ShardWriter
from stackcorpus.release.summary import seal_line
from stackcorpus.release.verify import check_hashes, open_threads
from stackcorpus.release.writer import ReleaseWriter
from stackcorpus.spark.session import spark_session
from stackcorpus.storage import Place

DELIVERY = "delivery"
_FACTS = ("created", "stackcorpus_version", "settings", "quality", "partial_threads")


@dataclass(frozen=True)
class _Release:
    root: Place
    sha256: str
    manifest: Manifest

    def facts(self) -> Manifest:
        threads = sum(shard["lines"] for shard in self.manifest["shards"])
        facts = {name: self.manifest[name] for name in _FACTS if name in self.manifest}
        return {"manifest_sha256": self.sha256, "threads": threads} | facts


def run_diff(settings: DiffSettings) -> Manifest:
    """Returns the delivery's manifest. Without `out`, it has the same figures and lists no files."""
    old, new = _open(settings.old, settings.out), _open(settings.new, settings.out)
    if not settings.out:
        manifest = _compare(settings, old, new, None)
        print("\n".join(change_lines(manifest)))
        return manifest

    _check_out(settings)
    with ReleaseWriter(settings, "diff") as writer:
        card = new.root / "README.md"
        files = {NEW_CARD: card.read()} if card.exists() else {}
        manifest = _compare(settings, old, new, writer.shards)
        files["README.md"] = delivery_card(manifest)
        files["schema.json"] = as_json(json_schema(threads_of(manifest).shape))
        manifest = writer.publish(manifest, files, manifest["files"])
    print(
        *change_lines(manifest),
        f"Delivered {counted(manifest['ledger']['questions']['shipped'], 'thread')} and "
        f"{counted(manifest['changes']['removed']['removals'], 'removal')}, to {settings.out}",
        seal_line(Place(settings.out)),
        sep="\n",
    )
    return manifest


def _open(location: str, out: str) -> _Release:
    manifest = open_threads(location, out)
    return _Release(Place(location), manifest_sha256(Place(location)), manifest)


def _check_out(settings: DiffSettings) -> None:
    if (there := manifest_in(Place(settings.out))) and there["kind"] != DELIVERY:
        raise UsageError(
            f"--out: {settings.out} holds {there['kind']}, which a delivery never replaces. "
            "Give a new folder."
        )


def _compare(settings: DiffSettings, old: _Release, new: _Release, writer: ShardWriter | None) -> Manifest:
    spark = spark_session(settings)
    with step("Checking both releases"):
        for release in (old, new):
            check_hashes(spark, release.root, release.manifest["shards"])
        before, after = (spans_by_site(spark, each.root, each.manifest["shards"]) for each in (old, new))
    ranges = [
        ids
        for site in sorted(before.keys() | after.keys())
        for ids in id_ranges(site, before.get(site, []), after.get(site, []))
    ]
    with step("Comparing"):
        comparison = Comparer(settings.counters, threads_of(new.manifest), writer).compare(spark, ranges)
    for release in (old, new):
        if manifest_sha256(release.root) != release.sha256:
            raise StackcorpusError(f"{release.root} was replaced while it was being read. Run `diff` again.")

    manifest = start_manifest(DELIVERY, settings) | {"old": old.facts(), "new": new.facts()}
    del manifest["settings"]["old"], manifest["settings"]["new"]
    inherited = {name: new.manifest[name] for name in ("sources", "added_columns") if name in new.manifest}
    return manifest | inherited | account(comparison)
