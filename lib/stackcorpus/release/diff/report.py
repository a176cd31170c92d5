"""What `diff` prints, and what a delivery says of itself."""

from collections import Counter
from collections.abc import Iterator

from stackcorpus.model.shapes import field_tables
from stackcorpus.progress import counted
from stackcorpus.release.card import Config, card_template, front_matter, license_table
from stackcorpus.release.collection import THREADS, threads_of
from stackcorpus.release.diff.comparison import FATES, Comparison
from stackcorpus.release.diff.removals import REMOVAL_COUNTS, Removal
from stackcorpus.release.manifest import LedgerEntry, Manifest, count_collections
from stackcorpus.release.shard_files import shard_suffix
from stackcorpus.release.summary import by_reason

NEW_CARD = "new-release.md"


def account(comparison: Comparison) -> Manifest:
    """The manifest's figures. Its ledger says what became of the new release's threads."""
    total = sum(comparison.threads.values(), Counter[str]())
    shipped = total["added"] + total["changed"]
    held_back = {"unchanged": total["unchanged"]} if total["unchanged"] else {}
    return {
        "changes": {
            "threads": {fate: total[fate] for fate in FATES},
            "sites": {
                site: {fate: fates[fate] for fate in FATES}
                for site, fates in sorted(comparison.threads.items())
            },
            "kinds": dict(sorted(comparison.kinds.items())),
            "counters_only": comparison.counters_only,
            "removed": {name: comparison.removed[name] for name in REMOVAL_COUNTS},
        },
        "ledger": {
            "questions": LedgerEntry(
                input=shipped + total["unchanged"], shipped=shipped, held_back=held_back, quarantined={}
            )
        },
        "counts": count_collections(comparison.shards),
        "shards": comparison.shards,
        "files": comparison.files,
    }


def change_lines(manifest: Manifest) -> Iterator[str]:
    changes = manifest["changes"]
    rows = changes["sites"] | {"all sites": changes["threads"]}
    width = max(map(len, rows))
    yield "Threads".ljust(width) + "".join(f"{fate:>12}" for fate in FATES)
    for site, fates in rows.items():
        yield site.ljust(width) + "".join(f"{fates[fate]:12,}" for fate in FATES)
    if changes["kinds"]:
        yield f"Changed threads, by kind of change: {by_reason(changes['kinds'])}."
    if changes["counters_only"] and not manifest["settings"]["counters"]:
        yield (
            f"Unchanged but for views, scores, reputation or the snapshot date: "
            f"{counted(changes['counters_only'], 'thread')}. Add --counters to count them as changed."
        )
    if (removed := changes["removed"])["removals"]:
        gone = ", ".join(counted(removed[f"{kind}s"], kind) for kind in ("thread", "answer", "comment"))
        yield f"No longer there: {gone}. A removal covers one post and those below it."


def delivery_card(manifest: Manifest) -> bytes:
    licenses = manifest["counts"].get(THREADS.name, {}).get("licenses", {})
    body = card_template("stackcorpus.release", "delivery.md.jinja").render(
        manifest, license_table=licenses and license_table(licenses), fields=field_tables(Removal, "###")
    )
    if not licenses:  # `datasets` refuses a config without files.
        return body.encode()
    files = {"train": f"{THREADS.name}/*/*{shard_suffix(manifest['settings'])}"}
    config = Config("all", threads_of(manifest).shape, files)
    used = (name for numbers in licenses.values() for name in numbers)
    return f"{front_matter('Stack Exchange threads: a delivery', [config], used)}\n{body}".encode()
