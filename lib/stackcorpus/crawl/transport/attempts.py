"""One try at one URL, from the pacer to its row in the attempt log."""

import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier.robots import Permission
from stackcorpus.crawl.frontier.work import Request, Work, reason_of
from stackcorpus.crawl.transport.judge import failed, judge
from stackcorpus.crawl.transport.pacer import Pacer
from stackcorpus.crawl.transport.transports import Reply, Transport

_BARRED = "robots: robots.txt disallows this address"


def new_row(batch_id: str) -> Capture:
    return {
        "origin": "fetch",
        "batch_id": batch_id,
        "capture_id": uuid.uuid4().hex,
        "fetched_at": datetime.now(UTC),
    }


@dataclass
class Attempt:
    work: Work
    request: Request
    requests: int = 0
    sent_at: float = 0
    retry_after: float = 0
    _is_barred: bool = False

    def run(self, transport: Transport, pacer: Pacer, permission: Permission) -> Capture | None:
        """On a thread of the pool. None means that the round ended before anything was sent."""

        def may_send(address: str) -> bool:
            self._is_barred = not permission.allows(self.request, address)
            if self._is_barred or not pacer.enter(self.work.host, is_redirect=self.requests > 0):
                return False
            self.requests += 1
            self.sent_at = time.time()
            return True

        try:
            if not may_send(self.request.address):
                return failed(_BARRED) if self._is_barred else None
            reply = transport.fetch(self.request, may_send)
            self.retry_after = reply.retry_after
            result = failed(_BARRED) if self._is_barred else self._judge(reply)
        except Exception as error:  # A task that raised would lose the round. The text may hold the token.
            return failed(f"unexpected: {type(error).__name__}")
        return result | {"billed": int(reply.is_billed), "stop": result.get("stop") or reply.stop}

    def _judge(self, reply: Reply) -> Capture:
        return judge(self.request, reply)

    def further_rows(self, row: Capture) -> list[Capture]:
        """Those that the same request brought, beside its own."""
        return []

    def row(self, result: Capture, batch_id: str) -> Capture:
        request, setback = self.request, self.work.setbacks.get(self.request.url)
        asked: Capture = {
            "url": request.url,
            "site": request.site,
            "kind": request.kind,
            "question_id": request.question_id,
            "post_id": request.post_id,
            "page_number": request.page_number,
            "generation": request.generation,
            "requests": self.requests,
            "attempt": setback.attempts + 1 if setback else 1,
        }
        row = new_row(batch_id) | asked | result
        if request.kind == "comments" and setback and setback.reason == reason_of(result) == "empty":
            row["outcome"] = "gone"  # Empty twice: the comments were deleted.
        return row
