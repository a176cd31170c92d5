"""A row of `crawl_runs`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CrawlRun:
    """Times are seconds since 1970."""

    run_id: str
    step: int
    written_at: float
    sites: list[str]
    via: str
    consent: str | None
    spent: int = 0  # By every run on the lake, before this step.
    reserved: int = 0  # For the round that follows.
    round_ends_at: float | None = None  # At the latest. None on a run's last entry.
    outlives_driver: bool = False  # Under Spark Connect, a round goes on without its client.
    rate: float | None = None  # Requests a second, lately.

    @property
    def batch_id(self) -> str:
        return f"{self.run_id}-{self.step:06d}"
