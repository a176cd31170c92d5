"""A row of the `released` table."""

from dataclasses import dataclass, field
from datetime import UTC, datetime


@dataclass(frozen=True)
class SiteSize:
    """How many posts of one kind a site had when it was last released, before any filter."""

    site: str
    kind: str  # questions, answers or comments
    whole: int = 0  # In whole threads.
    partial: int = 0  # In partial threads.
    forgotten: int = 0
    released_at: datetime = field(default_factory=lambda: datetime.now(UTC), compare=False)
