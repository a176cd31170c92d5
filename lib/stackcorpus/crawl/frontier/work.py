"""A request, and the base of everything that wants some: a thread, a listing's walk, a site's robots.txt."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime

from stackcorpus.captures import Capture, CaptureKind

WorkKey = tuple[str | int | None, ...]
FROM_CRAWLBASE = "Crawlbase answered"  # In a problem that says nothing about the site.


@dataclass(frozen=True, slots=True)
class Request:
    kind: CaptureKind
    site: str
    url: str  # The key in raw_pages.
    address: str  # What is asked for: the key, with the options that keep the reply stable.
    question_id: int | None = None
    post_id: int | None = None
    page_number: int | None = None
    generation: str | None = None


@dataclass(frozen=True, slots=True)
class Setback:
    attempts: int
    retry_at: datetime | None  # None once the request is given up.
    reason: str


def reason_of(row: Capture) -> str:
    return (row.get("problem") or "").partition(":")[0]


class Work(ABC):
    """Changes only through the rows it is shown, so the driver can replay what a task's copy went through."""

    comes_first = False  # Whether all other work of its site waits for it.

    def __init__(self, site: str, key: WorkKey) -> None:
        self.site = site
        self.key = key
        self.setbacks: dict[str, Setback] = {}

    @property
    def host(self) -> str:
        """The server whose pace its requests keep."""
        return self.site

    @property
    def is_walk(self) -> bool:
        return self.key[0] == "walk"

    @abstractmethod
    def needs(self) -> list[Request]: ...

    @abstractmethod
    def _learn(self, row: Capture) -> None:
        """Take in a row, and write on it what a later run needs to go on from there."""

    def wanted(self) -> list[Request]:
        given_up = {url for url, setback in self.setbacks.items() if setback.retry_at is None}
        return [request for request in self.needs() if request.url not in given_up]

    def record(self, row: Capture) -> None:
        if row["outcome"] == "failed":
            self.setbacks[row["url"]] = Setback(row.get("attempt") or 1, row.get("retry_at"), reason_of(row))
        else:
            self.setbacks.pop(row["url"], None)
        self._learn(row)
