"""What `validate`, `export` and `verify` print at the end."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from stackcorpus.progress import counted
from stackcorpus.release.manifest import MANIFEST, LedgerEntry, Manifest, manifest_sha256
from stackcorpus.storage import Place

PARTIAL_REASONS = ("missing-answers", "missing-comments", "uncounted-comments")
_MOST_SITES_SHOWN = 10


def by_reason(reasons: Mapping[str, int]) -> str:
    ranked = sorted(reasons.items(), key=lambda item: -item[1])
    return ", ".join(f"{count:,} {reason}" for reason, count in ranked)


def shipped_text(manifest: Manifest) -> str:
    ledger, sites = manifest["ledger"], manifest["counts"]["threads"]["sites"]
    return (
        f"{counted(ledger['questions']['shipped'], 'thread')} with "
        f"{counted(ledger['answers']['shipped'], 'answer')} and "
        f"{counted(ledger['comments']['shipped'], 'comment')}, from {counted(len(sites), 'site')}"
    )


def summary_lines(manifest: Manifest, out: str) -> Iterator[str]:
    yield f"Shipped {shipped_text(manifest)}, to {out}"
    if partial := manifest["partial_threads"]:
        yield f"Partial, and shipped as they are: {counted(partial, 'thread')}."
    yield from quality_lines(manifest["quality"])
    yield from loss_lines(manifest["ledger"])
    if gaps := list(crawl_gaps(manifest["sources"]["crawled"])):
        yield f"The crawl is incomplete on {counted(len(gaps), 'site')}. `fetch` goes on with it."
        yield from (f"  {gap}" for gap in gaps[:_MOST_SITES_SHOWN])
    yield f"Card: {out}/README.md\nQuality page: {out}/quality/index.html"


def seal_line(root: Place) -> str:
    return f"SHA-256 of {MANIFEST}: {manifest_sha256(root)}"


def crawl_gaps(crawled: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    for site, crawl in crawled.items():
        gaps = []
        if crawl["shortfall"]:
            gaps.append(
                f"found {crawl['questions_found']:,} of the {crawl['questions_stated']:,} questions that its "
                f"listing states, a shortfall of {crawl['shortfall']:,}"
            )
        if missing := crawl.get("questions_missing"):
            gaps.append(f"{counted(missing, 'question')} missing once, and kept until a fetch confirms it")
        if not crawl["listing_finished"]:
            gaps.append("its listing was not read to the end")
        if crawl["threads_pending"]:
            gaps.append(f"{counted(crawl['threads_pending'], 'thread')} not yet fetched in full")
        if failed := sum(crawl["failed_urls"].values()):
            gaps.append(f"{counted(failed, 'URL')} failed")
        if gaps:
            yield f"{site}: {'; '.join(gaps)}."


def quality_lines(quality: Mapping[str, Any]) -> Iterator[str]:
    waived, fidelity = quality["waived"], quality["fidelity"]
    passed = f"{counted(quality['expectations'] - len(waived), 'check')} passed"
    yield f"{passed}; failed and waived: {', '.join(waived)}." if waived else f"{passed}."
    if fidelity["check_failed"] or fidelity["sample_failed"]:
        yield (
            f"Fidelity: {fidelity['check_failed']:,} of {fidelity['checked']:,} bodies lost code or math; "
            f"{fidelity['sample_failed']:,} of {fidelity['sampled']:,} sampled render back differently."
        )


def loss_lines(ledger: Mapping[str, LedgerEntry]) -> Iterator[str]:
    threads = Counter(ledger["questions"]["held_back"])
    # An older or repeated copy of a question is no thread that is missing from the release.
    copies = threads.pop("superseded", 0) + threads.pop("seen-twice", 0)
    yield f"Held back: {_amount(threads, 'thread') if threads else 'no thread'}."
    if threads.keys() & PARTIAL_REASONS:
        yield (
            "  To complete them, `fetch` their sites or `import` the missing pages or a dump, and `build`"
            " again. --include-partial ships them as they are."
        )
    others = {"question": Counter({"superseded": copies})} if copies else {}
    for kind in ("answers", "comments"):
        apart = Counter({why: n for why, n in ledger[kind]["held_back"].items() if why not in threads})
        apart.pop("seen-twice", None)  # Its other copy is in the release.
        others |= {kind.removesuffix("s"): apart} if apart else {}
    if others:
        yield f"Also left out: {'; '.join(_amount(reasons, noun) for noun, reasons in others.items())}."
    quarantined = [
        _amount(Counter(entry["quarantined"]), kind.removesuffix("s"))
        for kind, entry in ledger.items()
        if entry["quarantined"]
    ]
    yield f"Quarantined: {'; '.join(quarantined) or 'nothing'}."


def _amount(reasons: Counter[str], noun: str) -> str:
    return f"{counted(reasons.total(), noun)} ({by_reason(reasons)})"
