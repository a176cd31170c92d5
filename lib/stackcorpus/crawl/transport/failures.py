"""What follows a failed attempt: a later try, giving the URL up, or stopping the run."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier.threads import UNLISTED
from stackcorpus.crawl.frontier.work import reason_of
from stackcorpus.crawl.settings import FetchSettings

MAX_BACKOFF_SECONDS = 30
MAX_RETRY_AFTER_SECONDS = 1800
CHALLENGES_IN_A_ROW = 8
MISSING_IN_A_ROW = 20
GIVE_UPS_IN_A_ROW = 25  # For each slot.
_FINAL = ("robots", "no-listing", "unreadable-listing", "too-large")
_AGAIN = "What was fetched is saved; run the same command later to go on."


def schedule_retry(row: Capture, retry_after: float, settings: FetchSettings) -> None:
    attempt = row["attempt"] or 1
    if retry_after > MAX_RETRY_AFTER_SECONDS:
        row["stop"] = f"The server asked for a pause of {retry_after / 60:,.0f} minutes. {_AGAIN}"
    elif attempt < settings.max_attempts and reason_of(row) not in _FINAL and not row.get("stop"):
        backoff = min(MAX_BACKOFF_SECONDS, settings.backoff * 2 ** (attempt - 1)) * random.uniform(0.5, 1)
        row["retry_at"] = datetime.now(UTC) + timedelta(seconds=max(backoff, retry_after))


@dataclass
class Streak:
    """The failures since the last reply that settled anything."""

    challenges: int = 0
    give_ups: int = 0
    missing: int = 0  # Questions that should be there, since the last one that was.

    def add(self, row: Capture) -> None:
        if row.get("kind") == "question":
            self.missing = 0 if row["outcome"] == "ok" else self.missing + _is_unexpectedly_missing(row)
        if row["outcome"] != "failed":
            self.challenges = self.give_ups = 0
        else:
            self.challenges += reason_of(row) == "challenge" and row.get("kind") != "robots"
            self.give_ups += row.get("retry_at") is None and row.get("attempt") is not None

    def reason_to_stop(self, rows: list[Capture], in_flight: int, slots: int) -> str | None:
        """`rows` are those of one attempt, and the last is its own."""
        row = rows[-1]
        if not any(each["outcome"] in ("failed", "missing") for each in rows):
            return None
        # Failures come back sooner than pages do, so each request in flight raises the threshold.
        if self.missing >= MISSING_IN_A_ROW + in_flight:
            return (
                f"{self.missing} questions in a row were missing on {row['site']}, which looks like an "
                f"outage. Their stored threads still ship.\n{_AGAIN}"
            )
        is_blocked = self.challenges >= CHALLENGES_IN_A_ROW + 2 * in_flight
        if is_blocked or (
            self.challenges == row["attempt"] != 1 and not in_flight and not row.get("retry_at")
        ):
            return (
                f"{row['site']} answered {self.challenges} requests in a row with a challenge page. "
                "Crawlbase tries to solve those, and --via direct does not.\n"
                "Ask the site to admit the crawl, or `import` a data dump."
            )
        if self.give_ups >= GIVE_UPS_IN_A_ROW * slots:
            return f"{self.give_ups:,} URLs in a row failed at every try (last: {row['problem']}). {_AGAIN}"
        return None


def _is_unexpectedly_missing(row: Capture) -> bool:
    if row["outcome"] == "missing":
        return reason_of(row) != UNLISTED
    return reason_of(row) == "not-served" and row["attempt"] == 1
