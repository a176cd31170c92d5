"""`stackcorpus sample`: a small release of hard cases, with its report."""

from functools import partial

from stackcorpus.crawl.api.client import Api
from stackcorpus.errors import UsageError
from stackcorpus.lake import open_lake
from stackcorpus.progress import counted, step
from stackcorpus.release.card import thread_card
from stackcorpus.release.filters import Filters
from stackcorpus.release.folder import check_out, manifest_in
from stackcorpus.release.manifest import Manifest, as_json, listed_files
from stackcorpus.release.summary import by_reason
from stackcorpus.review.against_api import compare_with_api, count_states, summary_of
from stackcorpus.review.cases import CASES
from stackcorpus.review.comparison import Findings
from stackcorpus.review.report import AGAINST_API, REPORT, SAMPLED_FROM, case_counts, render_report
from stackcorpus.review.sample import Sample, draw_sample
from stackcorpus.review.settings import SampleSettings
from stackcorpus.spark.boundary import frame_of
from stackcorpus.stages.commands import update_threads
from stackcorpus.stages.conversion_settings import conversion_settings
from stackcorpus.stages.redaction import redact
from stackcorpus.storage import Place
from stackcorpus.tables import THREADS

REASONS = "sample.json"
_DECIDING = {"threads", "seed", "include_partial", "max_answers", "max_comments", *Filters.model_fields}
_CARD_SECTION = f"""
## This is a sample

Its threads were picked for their hard cases, so they are not typical of the corpus. `{REASONS}` says why each
was picked, and `{REPORT}` shows each post beside its source.
"""


def run_sample(settings: SampleSettings) -> None:
    out = Place(settings.out)
    # A settings file that serves `build` too may give the real release's folder, and `overwrite`.
    if (there := manifest_in(out)) and REASONS not in listed_files(there):
        raise UsageError(
            f"--out: {out} holds a full release, which a sample never replaces. Give a new folder."
        )
    check_out(settings)
    if settings.against_api:
        settings.require_consent_for_api()
    api = Api(settings) if settings.against_api else None
    lake = open_lake(settings)
    update_threads(lake, settings, settings.site)
    settings = settings.model_copy(update=dict(conversion_settings(lake)))
    with step("Picking threads"):
        sample = draw_sample(lake, settings)
    threads = frame_of(lake.spark, sample.threads, THREADS.schema).coalesce(1)
    for thread in sample.threads if settings.redact else ():
        redact(thread)  # For the report, which then shows no source for a post that has a mask.
    findings = compare_with_api(sample, api, settings) if api else {}

    from stackcorpus.stages.publish import publish_threads

    facts: Manifest = {SAMPLED_FROM: sample.lake} | ({AGAINST_API: count_states(findings)} if api else {})
    files = partial(_extra_files, sample, findings, settings)
    publish_threads(lake, _as_shipped(sample, settings), threads, files, extra_facts=facts)

    in_lake = sample.lake["ledger"]["questions"]
    held_back = by_reason(in_lake["held_back"]) or "none"
    print(
        f"Picked from {counted(in_lake['shipped'], 'thread')}; held back in the lake: {held_back}.",
        f"Hard cases: {', '.join(f'{name} ({n})' for name, n in case_counts(sample).items())}.",
        *([summary_of(findings)] if api else []),
        f"Review report: {settings.out}/{REPORT}",
        sep="\n",
    )


def _as_shipped(sample: Sample, settings: SampleSettings) -> SampleSettings:
    """A capped thread is partial, and a small sample may have nothing of a site that was asked for."""
    has_partial = any(thread["status"] == "partial" for thread in sample.threads)
    picked = {pick.site for pick in sample.picks}
    sites = tuple(site for site in settings.site if site in picked)
    return settings.model_copy(update={"include_partial": has_partial, "site": sites})


def _extra_files(
    sample: Sample, findings: dict[str, Findings], settings: SampleSettings, manifest: Manifest
) -> dict[str, bytes]:
    about = {"settings": settings.model_dump(mode="json", include=_DECIDING), "threads": _reasons(sample)}
    compared = {link: {part: f._asdict() for part, f in found.items()} for link, found in findings.items()}
    return {
        "README.md": thread_card(manifest) + _CARD_SECTION.encode(),
        REASONS: as_json(about | ({AGAINST_API: compared} if compared else {})),
        REPORT: render_report(sample, manifest, findings=findings),
    }


def _reasons(sample: Sample) -> list[dict[str, object]]:
    return [
        pick._asdict() | {"link": thread["link"], "why": f"Picked because {CASES[pick.picked_for].why}."}
        for pick, thread in zip(sample.picks, sample.threads, strict=True)
    ]
