"""A row of the `released` table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SiteSize:
    """How many posts of one kind a site had when it was last released, before any filter."""

    site: str
    kind: str  # questions, answers or comments
    whole: int = 0  # In whole threads.
    partial: int = 0  # In partial threads.
    forgotten: int = 0
