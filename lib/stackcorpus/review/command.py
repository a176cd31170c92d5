"""`stackcorpus sample`: a small release of hard cases, with its report."""

from stackcorpus.errors import UsageError
from stackcorpus.lake import open_lake
from stackcorpus.progress import counted, step
from stackcorpus.release.card import thread_card
from stackcorpus.release.filters import Filters
from stackcorpus.release.folder import check_out, manifest_in
from stackcorpus.release.manifest import Manifest, as_json, listed_files
from stackcorpus.release.summary import by_reason
from stackcorpus.review.cases import CASES
from stackcorpus.review.report import REPORT, SAMPLED_FROM, case_counts, render_report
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
    lake = open_lake(settings)
    update_threads(lake, settings, settings.site)
    settings = settings.model_copy(update=dict(conversion_settings(lake)))
    with step("Picking threads"):
        sample = draw_sample(lake, settings)

    from stackcorpus.stages.publish import publish_threads

    def extra_files(manifest: Manifest) -> dict[str, bytes]:
        return {
            "README.md": thread_card(manifest) + _CARD_SECTION.encode(),
            REASONS: as_json(
                {"settings": settings.model_dump(mode="json", include=_DECIDING), "threads": _reasons(sample)}
            ),
            REPORT: render_report(sample, manifest),
        }

    # A capped thread is partial, and a small sample may have nothing of a site that was asked for.
    has_partial = any(thread["status"] == "partial" for thread in sample.threads)
    sites = {pick.site for pick in sample.picks}
    as_shipped = {"include_partial": has_partial, "site": tuple(s for s in settings.site if s in sites)}
    threads = frame_of(lake.spark, sample.threads, THREADS.schema).coalesce(1)
    for thread in sample.threads if settings.redact else ():
        redact(thread)  # For the report, which then shows no source for a post that has a mask.
    shipping = settings.model_copy(update=as_shipped)
    publish_threads(lake, shipping, threads, extra_files, extra_facts={SAMPLED_FROM: sample.lake})

    in_lake = sample.lake["ledger"]["questions"]
    held_back = by_reason(in_lake["held_back"]) or "none"
    print(
        f"Picked from {counted(in_lake['shipped'], 'thread')}; held back in the lake: {held_back}.",
        f"Hard cases: {', '.join(f'{name} ({n})' for name, n in case_counts(sample).items())}.",
        f"Review report: {settings.out}/{REPORT}",
        sep="\n",
    )


def _reasons(sample: Sample) -> list[dict[str, object]]:
    return [
        pick._asdict() | {"link": thread["link"], "why": f"Picked because {CASES[pick.picked_for].why}."}
        for pick, thread in zip(sample.picks, sample.threads, strict=True)
    ]
