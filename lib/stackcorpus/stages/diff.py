"""`diff`: compares two releases from their folders alone, and writes a delivery."""

from stackcorpus.errors import UsageError
from stackcorpus.model.shapes import json_schema
from stackcorpus.progress import counted, step
from stackcorpus.release.collection import threads_of
from stackcorpus.release.diff.comparison import Comparer
from stackcorpus.release.diff.pairing import id_ranges, spans_by_site
from stackcorpus.release.diff.report import NEW_CARD, account, change_lines, delivery_card
from stackcorpus.release.folder import manifest_in
from stackcorpus.release.manifest import Manifest, as_json, start_manifest
from stackcorpus.release.settings import DiffSettings
from stackcorpus.release.shard_writer import ShardWriter
from stackcorpus.release.summary import seal_line
from stackcorpus.release.verify import check_hashes, open_threads, require_unchanged
from stackcorpus.release.writer import ReleaseWriter
from stackcorpus.spark.session import spark_session
from stackcorpus.storage import Place

DELIVERY = "delivery"
_FACTS = ("created", "stackcorpus_version", "settings", "quality", "partial_threads")


def run_diff(settings: DiffSettings) -> Manifest:
    """Returns the delivery's manifest. Without `out`, it has the same figures and lists no files."""
    old, new = open_threads(settings.old, settings.out), open_threads(settings.new, settings.out)
    if not settings.out:
        manifest = _compare(settings, old, new, None)
        print("\n".join(change_lines(manifest)))
        return manifest

    _check_out(settings)
    with ReleaseWriter(settings, "diff") as writer:
        card = Place(settings.new) / "README.md"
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


def _check_out(settings: DiffSettings) -> None:
    if (there := manifest_in(Place(settings.out))) and there["kind"] != DELIVERY:
        raise UsageError(
            f"--out: {settings.out} holds {there['kind']}, which a delivery never replaces. "
            "Give a new folder."
        )


def _compare(settings: DiffSettings, old: Manifest, new: Manifest, writer: ShardWriter | None) -> Manifest:
    spark, both = spark_session(settings), [(Place(settings.old), old), (Place(settings.new), new)]
    with step("Checking both releases"):
        for root, release in both:
            check_hashes(spark, root, release["shards"])
        before, after = (spans_by_site(spark, root, release["shards"]) for root, release in both)
    ranges = [
        ids
        for site in sorted(before.keys() | after.keys())
        for ids in id_ranges(site, before.get(site, []), after.get(site, []))
    ]
    with step("Comparing"):
        comparison = Comparer(settings.counters, threads_of(new), writer).compare(spark, ranges)
    for root, release in both:
        require_unchanged(root, release)

    manifest = start_manifest(DELIVERY, settings) | {"old": _facts(old), "new": _facts(new)}
    del manifest["settings"]["old"], manifest["settings"]["new"]
    inherited = {name: new[name] for name in ("sources", "added_columns") if name in new}
    return manifest | inherited | account(comparison)


def _facts(release: Manifest) -> Manifest:
    facts = {
        "manifest_sha256": release["sha256"],
        "threads": sum(shard["lines"] for shard in release["shards"]),
    }
    return facts | {name: release[name] for name in _FACTS if name in release}
