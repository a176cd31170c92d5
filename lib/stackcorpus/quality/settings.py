"""What is checked, and which losses the user accepts."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from stackcorpus.quality.promises import SUITES, WAIVABLE
from stackcorpus.release.filters import Filters
from stackcorpus.settings import LakeSettings, Location, is_catalog_schema

ExpectedField = Literal["view_count", "owner", "tags"]
Share = Annotated[float, Field(ge=0, le=1)]


def read_expectations(path: Path) -> dict[str, list[dict[str, Any]]]:
    """The user's own expectations, by suite."""
    try:
        suites = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot read {path} as TOML in UTF-8: {error}") from error
    for suite, entries in suites.items():
        if suite not in SUITES or not isinstance(entries, list):
            tables = ", ".join(f"[[{name}]]" for name in SUITES)
            raise ValueError(f"{path} has {suite!r}, but its tables must be {tables}")
        if not all(isinstance(entry, dict) and isinstance(entry.get("type"), str) for entry in entries):
            raise ValueError(f"each [[{suite}]] in {path} needs a `type`")
    return suites


def _expectations_file(path: Path) -> Path:
    read_expectations(path.expanduser())
    return path.expanduser()


def _waivable(name: str) -> str:
    if name not in WAIVABLE:
        raise ValueError(f"{name!r} is no check that can be waived; see docs/quality.md")
    return name


ExpectationsFile = Annotated[
    Annotated[Path, AfterValidator(_expectations_file)] | None,
    Field(description="a TOML file of your own expectations, like conf/expectations.toml"),
]


class ValidateSettings(Filters, LakeSettings):
    include_partial: bool = Field(False, description="also ship threads that lack answers or comments")
    expectations: ExpectationsFile = None
    max_quarantined: Share = Field(0.01, description="share of a site's input that may be quarantined")
    max_altered: Share = Field(0.01, description="share of bodies that may fail a fidelity check")
    max_shrinkage: Share = Field(
        0.1, description="share of its threads, answers or comments that a site may lose between releases"
    )
    allow_empty_field: list[ExpectedField] = Field(
        default_factory=list, description="view_count, owner or tags: may be empty throughout a site"
    )
    waive: list[Annotated[str, AfterValidator(_waivable)]] = Field(
        default_factory=list, description="checks that may fail; the release says that they were waived"
    )
    quality_out: Location | None = Field(
        None, description="where `validate`, and a blocked export, leave the report (default: LAKE/quality)"
    )

    @property
    def quality_location(self) -> str:
        return self.quality_out or f"{Path.cwd() if is_catalog_schema(self.lake) else self.lake}/quality"
