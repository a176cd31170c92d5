"""What the manifest and the summary say of the views."""

from collections.abc import Iterator, Sequence
from typing import Any

from stackcorpus.progress import counted
from stackcorpus.release.manifest import LedgerEntry, Manifest, Shard, count_shards
from stackcorpus.release.summary import by_reason
from stackcorpus.views.benchmarks import Benchmark
from stackcorpus.views.maker import Tally
from stackcorpus.views.rules import MASKS
from stackcorpus.views.settings import SHORTEST_MATCH, ViewsSettings
from stackcorpus.views.splits import SPLITS

HITS = "contamination.csv"
PASSED_OVER = {
    "pretrain_answers": "Answers left out of the pre-training documents",
    "pretrain_comments": "Comments left out of the pre-training documents",
    "replies": "Answers that do not stand alone",
    "rejected": "Answers spared from being the rejected one",
}


def account(
    threads_in: int,
    shards: Sequence[Shard],
    tally: Tally,
    benchmarks: Sequence[Benchmark],
    settings: ViewsSettings,
) -> Manifest:
    def figures(view: str, splits: Sequence[str]) -> dict[str, Any]:
        return {
            "threads": sum(tally["threads", view, split] for split in splits),
            **sizes(shards, view, splits),
            "tokens": sum(tally["tokens", view, split] for split in splits) if settings.tokenizer else None,
        }

    views: dict[str, dict[str, Any]] = {
        view: figures(view, SPLITS) | {"splits": {split: figures(view, [split]) for split in SPLITS}}
        for view in settings.view
    }
    if "preference" in views:
        chosen, left_out = (sum(_under(tally, "longer", which).values()) for which in ("chosen", "left out"))
        views["preference"] |= {"chosen_is_longer": chosen, "left_out_for_balance": left_out}
    masks = _under(tally, "masks")
    return {
        "views": views,
        "ledger": {
            view: LedgerEntry(
                input=threads_in,
                shipped=views[view]["threads"],
                held_back=_under(tally, "dropped", view),
                quarantined={},
            )
            for view in settings.view
        },
        "posts_left_out": {kind: _under(tally, "posts", kind) for kind in ("answers", "comments")},
        "passed_over": {
            "pretrain_answers": _under(tally, "passed over", "answers"),
            "pretrain_comments": _under(tally, "passed over", "comments"),
            "replies": _under(tally, "passed over", "replies"),
            "rejected": _under(tally, "passed over", "rejected"),
        },
        "text_removed": _under(tally, "edits"),
        "credentials_replaced": {kind: count for kind, count in masks.items() if kind not in MASKS},
        "addresses_replaced": {kind: count for kind, count in masks.items() if kind in MASKS},
        "benchmarks": [{**each.facts, "threads": tally["hits", each.facts["file"]]} for each in benchmarks],
    }


def sizes(shards: Sequence[Shard], view: str, splits: Sequence[str]) -> dict[str, int]:
    folders = tuple(f"{view}/{split}/" for split in splits)
    counts = count_shards(shard for shard in shards if shard["path"].startswith(folders))
    return {"records": counts["records"], "bytes": counts["uncompressed_bytes"]}


def _under(tally: Tally, *start: str) -> dict[str, int]:
    return {key[-1]: count for key, count in sorted(tally.items()) if key[:-1] == start and count}


def rule_lines(manifest: Manifest) -> Iterator[str]:
    """What the rules did within threads, a sentence each."""
    counts = {
        f"{kind.capitalize()} left out of their threads": n for kind, n in manifest["posts_left_out"].items()
    }
    counts |= {text: manifest["passed_over"][use] for use, text in PASSED_OVER.items()}
    counts |= {"Removed from the text": manifest["text_removed"]}
    yield from (f"{text}: {by_reason(reasons)}." for text, reasons in counts.items() if reasons)
    if manifest["settings"]["redact"]:
        yield f"Credentials replaced: {by_reason(manifest['credentials_replaced']) or 'none'}."
        yield f"Addresses replaced: {by_reason(manifest['addresses_replaced']) or 'none'}."
    if (pairs := manifest["views"].get("preference")) and pairs["records"]:
        share = pairs["chosen_is_longer"] / pairs["records"]
        yield f"The chosen answer is the longer one in {share:.0%} of the preference pairs."


def summary_lines(manifest: Manifest, out: str) -> Iterator[str]:
    for name, view in manifest["views"].items():
        ledger = manifest["ledger"][name]
        splits = ", ".join(f"{each['records']:,} {split}" for split, each in view["splits"].items())
        tokens = "" if view["tokens"] is None else f", {counted(view['tokens'], 'token')}"
        yield (
            f"{name}: {counted(view['records'], 'record')} ({splits}){tokens}, "
            f"from {ledger['shipped']:,} of {counted(ledger['input'], 'thread')}."
        )
        if ledger["held_back"]:
            yield f"  Dropped: {by_reason(ledger['held_back'])}."
    yield from rule_lines(manifest)
    for each in manifest["benchmarks"]:
        yield f"{each['file']}: {counted(each['threads'], 'thread')} left out for quoting it."
        if each["too_short"]:
            yield (
                f"  Not searched for, having fewer than {SHORTEST_MATCH} words: "
                f"{each['too_short']:,} of its {counted(each['texts'], 'text')}."
            )
    if manifest["benchmarks"]:
        yield f"Hits: {out}/{HITS}"
    yield f"Card: {out}/README.md"
