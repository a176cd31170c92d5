"""`validate`."""

from contextlib import AbstractContextManager

from stackcorpus.lake import open_lake
from stackcorpus.lake.locking import holding
from stackcorpus.progress import counted, step
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.release.summary import loss_lines, quality_lines
from stackcorpus.spark.background_import import importing
from stackcorpus.stages.freshness import require_current_threads


def loading_checks() -> AbstractContextManager[None]:
    return importing("stackcorpus.quality.suites")


def run_validate(settings: ValidateSettings) -> None:
    lake = open_lake(settings)
    with loading_checks():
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
