"""The options of `fetch` and `plan`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
    model_validator,
)

from stackcorpus.errors import UsageError
from stackcorpus.settings import Endpoint, LakeSettings, Settings, Sites

WAYS_ON = (
    'With the site\'s written permission, add --consent "<reference to it>". '
    "Without it, `stackcorpus import` a data dump."
)


def _moment(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError("must be a date such as 2026-06-30, or 2026-06-30T12:00:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, BeforeValidator(_moment)]
Reference = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Secret = Annotated[str, StringConstraints(pattern=r"^[^/]+/[^/]+$")]


Via = Literal["crawlbase", "direct", "api"]


class ApiSettings(Settings):
    endpoint: Endpoint | None = Field(
        None, description="a stand-in or gateway that gets every request, the API's and robots.txt included"
    )
    api_key: str | None = Field(
        None, repr=False, description="a Stack Exchange API key, which raises its quota of 300 calls a day"
    )
    api_key_secret: Secret | None = Field(
        None, description="on Databricks, SCOPE/KEY of the secret that holds the API key"
    )


class ConsentSettings(ApiSettings):
    """For a command that collects posts from the network."""

    consent: Reference | None = Field(
        None, description="a reference to the site's written permission; `fetch` records it for the manifest"
    )

    def require_consent_for_api(self) -> None:
        if self.consent is None:
            raise UsageError(
                "Stack Exchange's acceptable use policy asks for written consent to collect posts for "
                f"language models, through the API too.\n{WAYS_ON}"
            )


class RouteSettings(ApiSettings):
    via: Via = Field("crawlbase", description="pages through Crawlbase, pages directly, or the API")
    concurrency: int = Field(
        20, ge=1, le=2000, description="requests in flight, over all executors together; the API gets one"
    )
    rate: float = Field(1, gt=0, le=10_000, description="direct only: requests a second to each host")

    @property
    def slots(self) -> int:
        """A second request in flight could break a `backoff` that the first is about to bring."""
        return 1 if self.via == "api" else self.concurrency


class FetchSettings(RouteSettings, ConsentSettings, LakeSettings):
    site: Sites = Field(min_length=1, description="hosts such as math.stackexchange.com, or all")
    max_requests: int | None = Field(
        None, ge=0, description="a hard cap on the lake's requests, retries and earlier runs included"
    )
    refresh: bool = Field(False, description="fetch again the threads that were active since the last crawl")
    refetch_before: Moment | None = Field(
        None, description="fetch again the threads that were last fetched before this date (UTC)"
    )
    token_secret: Secret | None = Field(
        None, description="on Databricks, SCOPE/KEY of the secret that stands in for CRAWLBASE_TOKEN"
    )
    timeout: float = Field(100, gt=0, le=300, description="seconds that one request may take")
    max_attempts: int = Field(10, ge=1, le=100, description="tries of one URL in one run")
    backoff: float = Field(0.25, ge=0, le=30, description="seconds before the first retry; it then doubles")
    round_seconds: float = Field(60, gt=0, le=300, description="how long to fetch between commits")
    tasks: int | None = Field(
        None,
        ge=1,
        description="Spark tasks that share the concurrency (default: one for 50, up to the cores)",
    )


class PlanSettings(RouteSettings):
    site: Sites = Field(default_factory=list, description="hosts such as math.stackexchange.com, or all")
    sites_xml: Path | None = Field(None, description="a data dump's Sites.xml, to plan without the network")
    questions: int | None = Field(
        None, ge=0, le=10**10, description="plan for this many questions, without the network"
    )
    price: float | None = Field(None, ge=0, allow_inf_nan=False, description="of 1,000 successful requests")
    latency: float = Field(2, gt=0, le=300, description="seconds that a request takes on average")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.questions is not None and self.sites_xml:
            raise ValueError("give --questions or --sites-xml, not both")
        if self.questions is None and not self.sites_xml and not self.site:
            raise ValueError("give --site HOST, --site all, --sites-xml FILE or --questions N")
        return self
