"""What each site's robots.txt allows, and what a recorded consent changes."""

import re
import time
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from functools import lru_cache

from protego import Protego

from stackcorpus.captures import Capture, page_bytes
from stackcorpus.crawl.frontier.threads import comments_request, page_request
from stackcorpus.crawl.frontier.walks import Walk, listing_request
from stackcorpus.crawl.frontier.work import Request, Work, reason_of
from stackcorpus.crawl.settings import WAYS_ON

AGENT = "stackcorpus"
VALID_SECONDS = 24 * 3600
_RULES = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*user-agent[ \t]*:", re.IGNORECASE | re.MULTILINE)
_NO_TRAINING = re.compile(r"^\s*content-signal\s*:[^#\n]*\bai-train\s*=\s*no\b", re.IGNORECASE | re.MULTILINE)


def is_markup(body: bytes) -> bool:
    return body.removeprefix(BOM_UTF8).lstrip().startswith(b"<")


def has_rules(body: bytes) -> bool:
    """A page that blocks a visitor may quote the request's User-Agent line."""
    return _RULES.search(body) is not None and not is_markup(body)


@lru_cache(maxsize=512)
def _parsed(text: str) -> Protego:
    return Protego.parse(text)


class RobotsWork(Work):
    comes_first = True

    def __init__(self, site: str) -> None:
        super().__init__(site, ("robots", site))
        self.is_read = False

    def needs(self) -> list[Request]:
        url = f"https://{self.site}/robots.txt"
        return [] if self.is_read else [Request("robots", self.site, url, url)]

    def _learn(self, row: Capture) -> None:
        self.is_read = row["outcome"] != "failed"


@dataclass
class Permission:
    has_consent: bool
    rules: dict[str, str] = field(default_factory=dict)
    read_at: dict[str, float] = field(default_factory=dict)

    def knows(self, site: str) -> bool:
        return time.time() - self.read_at.get(site, 0) < VALID_SECONDS

    def first_work(self, site: str) -> Work:
        """What must be fetched to know the site."""
        return RobotsWork(site)

    def allows(self, request: Request, address: str | None = None) -> bool:
        if self.has_consent or request.kind == "robots":
            return True
        return bool(_parsed(self.rules[request.site]).can_fetch(address or request.address, AGENT))

    def crawl_delay(self, site: str) -> float:
        return float(_parsed(self.rules.get(site, "")).crawl_delay(AGENT) or 0)

    def learn(self, row: Capture) -> str | None:
        """Take in an attempt at a robots.txt. Returns why the crawl must stop, if it must."""
        site = row["site"] or ""
        if row["outcome"] == "failed" and row.get("retry_at"):
            return None
        if row["outcome"] == "failed" and not self.has_consent:
            return f"Could not read {row['url']} ({reason_of(row)}), so the crawl is not allowed.\n{WAYS_ON}"
        if row["outcome"] != "failed":  # A failure leaves the known rules in force.
            body = row.get("body")
            self.rules[site] = page_bytes(body).decode("utf-8-sig", "replace") if body else ""
        self.read_at[site] = time.time()
        objection = None if self.has_consent else self._objection(site)
        return objection and f"{row['url']} forbids this crawl: it {objection}.\n{WAYS_ON}"

    def _objection(self, site: str) -> str | None:
        """Threads are whole only if every kind of page may be fetched."""
        samples = {
            "listings": listing_request(Walk(site, "first")),
            "question pages": page_request(site, 0),
            "further pages of answers": page_request(site, 0, page=2),
            "lists of comments": comments_request(site, 0, 0),
        }
        if barred := [name for name, request in samples.items() if not self.allows(request)]:
            return f"disallows {', '.join(barred)}"
        return "says ai-train=no" if _NO_TRAINING.search(self.rules[site]) else None
