"""The checks on a site as a whole. They fail when a change of markup or format leaves data unread."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import get_args

from stackcorpus.progress import counted
from stackcorpus.quality.settings import ExpectedField, ValidateSettings
from stackcorpus.quality.survey import POST_KINDS, Survey, Tally
from stackcorpus.release.manifest import ledger_faults
from stackcorpus.release.summary import by_reason

FEWEST_QUARANTINED = 20
FEWEST_THREADS = 200
_LINKS_SHOWN = 3
_LEFT_OUT_ON_PURPOSE = ("deleted-post", "planted-post", "not-in-a-thread")


@dataclass
class Failure:
    check: str
    message: str
    remedy: str = ""
    links: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        links = "".join(f"\n    {link}" for link in self.links[:_LINKS_SHOWN])
        return f"{self.check}: {self.message} {self.remedy}".rstrip() + links


def setting_for(share: float) -> str:
    """The roundest value of a setting that accepts this share."""
    return f"{min(ceil(share * 100) / 100, 1):g}"


def site_failures(survey: Survey, settings: ValidateSettings) -> Iterator[Failure]:
    for site in sorted(set(settings.site) - survey.sites.keys()):
        yield Failure("site", f"The lake has nothing of {site}.", "Check --site; `status` lists the sites.")
    for fault in ledger_faults(survey.total.ledger()):
        yield Failure("ledger", fault, "Run `build --full`.")
    for name, tally in sorted(survey.sites.items(), key=lambda item: item[0] or ""):
        # All input of no known site is quarantined, so its share is taken of the whole lake.
        yield from _quarantine(name or "no known site", tally, tally if name else survey.total, settings)
        yield from _empty_fields(name, tally, settings)


def _quarantine(site: str, tally: Tally, whole: Tally, settings: ValidateSettings) -> Iterator[Failure]:
    for noun, kinds in (("page", ("pages",)), ("row", (*POST_KINDS, "rows"))):
        reasons = tally.reasons("quarantined", *kinds)
        for reason in _LEFT_OUT_ON_PURPOSE:
            del reasons[reason]
        lost, given = reasons.total(), sum(whole.inputs[kind] for kind in kinds)
        if lost >= FEWEST_QUARANTINED and lost > settings.max_quarantined * given:
            setting = f"--max-quarantined {setting_for(lost / max(given, 1))}"
            yield Failure(
                "quarantine",
                f"{lost:,} of {counted(given, noun)} of {site} could not be read ({by_reason(reasons)}).",
                f"Look at quarantined.csv; {setting} accepts the loss.",
            )


def _empty_fields(site: str | None, tally: Tally, settings: ValidateSettings) -> Iterator[Failure]:
    for source, given in tally.given.items():
        for name in get_args(ExpectedField):
            if (
                given["threads"] >= FEWEST_THREADS
                and not given[name]
                and name not in settings.allow_empty_field
            ):
                yield Failure(
                    "empty_field",
                    f"`{name}` is empty in all {given['threads']:,} threads of {site} (source: {source}).",
                    "The source's format may have changed: compare a thread with the site. "
                    f"--allow-empty-field {name} accepts the loss.",
                )
