"""Each stage as a job, and `build`, which chains them in one process."""

from collections.abc import Collection
from typing import Any

from pyspark.sql import functions as F

from stackcorpus.lake import Lake, open_lake
from stackcorpus.lake.locking import holding
from stackcorpus.progress import counted, step
from stackcorpus.quality.license_audit import audit_licenses, audit_lines, listing_only
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.release.folder import check_out
from stackcorpus.release.summary import loss_lines, quality_lines
from stackcorpus.settings import LakeSettings
from stackcorpus.spark.background_import import importing
from stackcorpus.stages.assemble import assemble
from stackcorpus.stages.export_settings import ExportSettings
from stackcorpus.stages.freshness import require_current_posts, require_current_threads, threads_are_current
from stackcorpus.stages.license import with_license
from stackcorpus.stages.own_step import Step
from stackcorpus.stages.settings import (
    BuildSettings,
    ConvertSettings,
    LicenseSettings,
    ParseSettings,
    TransformSettings,
)
from stackcorpus.stages.site_versions import write_threads
from stackcorpus.stages.status import thread_lines
from stackcorpus.stages.update import posts_are_current, update_posts
from stackcorpus.tables import FORGOTTEN, POSTS, RAW_PAGES

_CHECKS = "stackcorpus.quality.suites"  # It takes seconds to import.


def run_build(settings: BuildSettings, own_step: Step | None = None) -> None:
    check_out(settings)
    lake = open_lake(settings)
    with holding(lake, "build"):
        with importing(_CHECKS):
            _update_threads(lake, settings, settings.site)

        from stackcorpus.stages.publish import publish_threads

        publish_threads(lake, settings, own_step=own_step)


def update_threads(
    lake: Lake, settings: TransformSettings | None = None, sites: Collection[str] = ()
) -> None:
    """Parse, convert and assemble what is new or stale. A lake that is current is not written to."""
    settings = settings or TransformSettings()
    if settings.full or not (posts_are_current(lake, settings, sites) and threads_are_current(lake, sites)):
        with holding(lake, "build"):
            _update_threads(lake, settings, sites)


def _update_threads(lake: Lake, settings: TransformSettings, sites: Collection[str]) -> None:
    update_posts(lake, settings, sites, parse_all=settings.full)
    write_threads(lake, sites, full=settings.full)


def run_parse(settings: ParseSettings) -> None:
    update_posts(open_lake(settings), None, parse_all=settings.full)


def run_convert(settings: ConvertSettings) -> None:
    update_posts(open_lake(settings), settings, convert_all=settings.full)


def run_license(settings: LicenseSettings) -> None:
    lake = open_lake(settings)
    require_current_posts(lake)
    posts = lake.read(POSTS)
    mix = with_license(posts.where(F.col("problem").isNull() & F.col("kind").isNotNull())).groupBy(
        "content_license", "license_source"
    )
    for name, source, count in sorted(mix.count().collect()):
        print(f"{name}  {source:8} {counted(count, 'post')}")
    if settings.audit:
        print("\n".join(audit_lines(_audit_without_forgotten(lake))))


def _audit_without_forgotten(lake: Lake) -> dict[str, Any]:
    """The `threads` table may be stale, so the few threads that the audit lists are assembled afresh."""
    audit = audit_licenses(lake.read(POSTS))
    if not lake.exists(FORGOTTEN):
        return audit
    is_listed = F.col("question_id").isin([post["question_id"] for post in audit["disagreements"]])
    posts, pages = (lake.read(table).where(is_listed) for table in (POSTS, RAW_PAGES))
    return listing_only(audit, assemble(with_license(posts), pages, lake.read(FORGOTTEN)))


def run_assemble(settings: LakeSettings) -> None:
    lake = open_lake(settings)
    require_current_posts(lake)
    write_threads(lake, full=True)
    print("\n".join(thread_lines(lake)))


def run_validate(settings: ValidateSettings) -> None:
    lake = open_lake(settings)
    with importing(_CHECKS):
        require_current_threads(lake, settings.site)

    from stackcorpus.stages.checking import check_lake

    with holding(lake, "export"), step("Validating"):
        validation = check_lake(lake, settings).validation
        page = validation.leave_report()
    if validation.failures:
        raise validation.refusal(page)
    ledger = validation.survey.total.ledger()
    print(f"{counted(ledger['questions']['shipped'], 'thread')} may ship.")
    print("\n".join([*quality_lines(validation.figures()), *loss_lines(ledger), f"Quality page: {page}"]))


def run_export(settings: ExportSettings, own_step: Step | None = None) -> None:
    check_out(settings)
    lake = open_lake(settings)
    with importing(_CHECKS):
        require_current_threads(lake, settings.site)

    from stackcorpus.stages.publish import publish_threads

    with holding(lake, "export"):
        publish_threads(lake, settings, own_step=own_step)
