"""One request to the API, which gives a row of its own and one for each question."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import cast

from stackcorpus.captures import Capture
from stackcorpus.crawl.api.protocol import ApiReply, with_filter
from stackcorpus.crawl.api.work import ApiPermission, ApiWork
from stackcorpus.crawl.frontier.robots import Permission
from stackcorpus.crawl.transport.attempts import Attempt, new_row
from stackcorpus.crawl.transport.failures import MAX_RETRY_AFTER_SECONDS
from stackcorpus.crawl.transport.judge import failed
from stackcorpus.crawl.transport.pacer import Pacer
from stackcorpus.crawl.transport.transports import Reply, Transport


@dataclass
class ApiAttempt(Attempt):
    work: ApiWork
    _questions: list[Capture] = field(default_factory=list)

    def run(self, transport: Transport, pacer: Pacer, permission: Permission) -> Capture | None:
        if self.work.wants_threads():
            address = with_filter(self.request.address, cast(ApiPermission, permission).filter)
            self.request = replace(self.request, address=address)
        return super().run(transport, pacer, permission)

    def _judge(self, reply: Reply) -> Capture:
        reply = cast(ApiReply, reply)
        if reply.problem:
            return failed(reply.problem)
        row, self._questions = self.work.read(reply)
        return row | {"site_time": reply.site_time, "quota": reply.quota}

    def row(self, result: Capture, batch_id: str) -> Capture:
        row = super().row(result, batch_id)
        # A failure that asks for longer stops the run.
        if self.retry_after > 0 and (row["outcome"] == "ok" or self.retry_after <= MAX_RETRY_AFTER_SECONDS):
            row["rest_until"] = datetime.now(UTC) + timedelta(seconds=self.retry_after)
        return row

    def further_rows(self, row: Capture) -> list[Capture]:
        questions = self._questions if row["outcome"] == "ok" else []
        if row["outcome"] == "failed" and not row.get("retry_at") and not row.get("stop"):
            questions = self.work.given_up(row["problem"] or "")
        shared: Capture = {"fetched_at": row["fetched_at"], "site_time": row.get("site_time"), "requests": 0}
        return [new_row(row["batch_id"]) | shared | question for question in questions]
