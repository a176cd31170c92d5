"""`validate`."""

from contextlib import AbstractContextManager

from stackcorpus.lake import open_lake
from stackcorpus.progress import counted, step
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.release.summary import loss_lines, quality_lines
from stackcorpus.spark.background_import import importing
from stackcorpus.stages.freshness import require_current_threads
from stackcorpus.stages.provenance import audits, pinned_threads


def loading_checks() -> AbstractContextManager[None]:
    return importing("stackcorpus.quality.suites")


def run_validate(settings: ValidateSettings) -> None:
    lake = open_lake(settings)
    with loading_checks():
        require_current_threads(lake)

    from stackcorpus.quality.validation import validate

    with step("Validating"):
        validation = validate(pinned_threads(lake)[1], settings)
        page = validation.leave_report(audits(lake, settings.site))
    if validation.failures:
        raise validation.refusal(page)
    ledger = validation.survey.total.ledger()
    print(f"{counted(ledger['questions']['shipped'], 'thread')} may ship.")
    print("\n".join([*quality_lines(validation.figures()), *loss_lines(ledger), f"Data Docs: {page}"]))
