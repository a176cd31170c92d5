"""Which threads ship: the filters that `build`, `export`, `sample` and `views` share."""

import re
from datetime import date
from typing import Annotated, Literal, Self, TypedDict

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stackcorpus.network.sites import is_meta, site_of
from stackcorpus.settings import Settings, Site


def _without_all(sites: object) -> object:
    """One file serves every command, and `fetch` takes `all`. As a filter, it leaves nothing out."""
    has_all = isinstance(sites, list | tuple) and any(str(site).strip().lower() == "all" for site in sites)
    return () if has_all else sites


def _day(text: object) -> date:
    try:
        return date.fromisoformat(str(text).strip())
    except ValueError:
        raise ValueError(f"{str(text)!r} is no day; write it as 2022-11-30") from None


def _tags(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,<>\[\]|]+", " ".join(texts).lower()))


Tags = Annotated[tuple[str, ...], AfterValidator(_tags)]
Day = Annotated[date, BeforeValidator(_day)]
Presence = Literal["include", "exclude", "only"]


class Filters(Settings):
    site: Annotated[tuple[Site, ...], BeforeValidator(_without_all)] = Field(
        (), description="only these sites (default: all)"
    )
    exclude_site: tuple[Site, ...] = Field((), description="leave out these sites")
    meta: Presence = Field("include", description="meta sites; `exclude` keeps the main sites only")
    tag: Tags = Field((), description="only questions with any of these tags")
    exclude_tag: Tags = Field((), description="leave out questions with any of these tags")
    closed: Presence = Field("include", description="closed questions")
    min_score: int | None = Field(None, description="leave out questions that score below this")
    since: Day | None = Field(None, description="leave out questions asked before this day, in UTC")
    until: Day | None = Field(None, description="leave out questions asked after this day, in UTC")

    @model_validator(mode="after")
    def _days_are_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("--since is later than --until")
        return self


class Question(TypedDict):
    """The fields of a thread that the filters read."""

    site: str
    tags: list[str]
    is_closed: bool | None
    score: int | None
    creation_date: str


def filter_reason(question: Question, filters: Filters) -> str | None:
    """The first filter that leaves the thread out, or None if it passes them all."""
    if reason := site_reason(question["site"], filters):
        return reason
    tags = set(question["tags"])
    if not tags.isdisjoint(filters.exclude_tag) or (filters.tag and tags.isdisjoint(filters.tag)):
        return "tag"
    if not _fits(filters.closed, bool(question["is_closed"])):
        return "closed"
    if filters.min_score is not None and (question["score"] is None or question["score"] < filters.min_score):
        return "score"
    return date_reason(question["creation_date"], filters)


def site_reason(site: str, filters: Filters) -> str | None:
    site = site_of(site) or site  # An older release may have a site under its former name.
    if site in filters.exclude_site or (filters.site and site not in filters.site):
        return "site"
    return None if _fits(filters.meta, is_meta(site)) else "meta"


def date_reason(creation_date: str, filters: Filters) -> str | None:
    day = creation_date[:10]
    is_outside = (filters.since and day < str(filters.since)) or (filters.until and day > str(filters.until))
    return "date" if is_outside else None


def _fits(wanted: Presence, present: bool) -> bool:
    return wanted == "include" or present == (wanted == "only")
