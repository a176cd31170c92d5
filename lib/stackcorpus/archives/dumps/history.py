"""What a post's rows in PostHistory say about it. `events` is their array, oldest first."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from stackcorpus.model.dump_row import BODY_WRITTEN, EDITS, ROLLBACKS
from stackcorpus.model.posts import ClosedReason

COMMUNITY_BOT = -1
_CLOSE_REASONS: dict[ClosedReason, tuple[str, ...]] = {
    "duplicate": ("1", "101"),
    "off-topic": ("2", "102"),
    "unclear": ("103",),
    "too-broad": ("104",),
    "opinion-based": ("3", "105"),
    "not-a-real-question": ("4",),
    "too-localized": ("7",),
}


def _listed(types: tuple[int, ...]) -> str:
    return f"({', '.join(map(str, types))})"


_IS_WRITING = (
    f"(e.type_id = {BODY_WRITTEN} OR e.type_id IN {_listed(EDITS)} AND NOT e.user_id <=> {COMMUNITY_BOT})"
)
_IS_ROLLBACK = f"e.type_id IN {_listed(ROLLBACKS)}"
_RESTORED = "translate(e.detail, 'ABCDEF', 'abcdef')"  # `lower` spends a second on loading Unicode's tables.
# Replays the history, noting after each revision when the text then standing was written.
_REPLAYED = f"""
    try_element_at(aggregate(
        events,
        CAST(array() AS ARRAY<STRUCT<revision: STRING, written: STRING>>),
        (seen, e) -> array_append(seen, named_struct('revision', e.revision, 'written', CASE
            WHEN {_IS_WRITING} THEN e.creation_date
            WHEN {_IS_ROLLBACK} THEN coalesce(
                try_element_at(filter(seen, s -> s.revision = {_RESTORED}), -1).written, e.creation_date)
            ELSE try_element_at(seen, -1).written END))
    ), -1).written
"""


def licensed_revision_date() -> Column:
    """Tag edits and the Community bot's change no licence, and a rollback restores its revision's."""
    last_writing = f"try_element_at(filter(events, e -> {_IS_WRITING}), -1).creation_date"
    return F.expr(f"IF(exists(events, e -> {_IS_ROLLBACK}), {_REPLAYED}, {last_writing})")


def last_event(*types: int) -> Column:
    return F.expr(f"try_element_at(filter(events, e -> e.type_id IN {_listed(types)}), -1)")


def in_force_since(begins: int, ends: int) -> Column:
    last = last_event(begins, ends)
    return F.when(last["type_id"] == begins, last["creation_date"])


def close_reason(number: Column) -> Column:
    known = (F.when(number.isin(*numbers), reason) for reason, numbers in _CLOSE_REASONS.items())
    return F.coalesce(*known, F.when(number.isNotNull(), "other"))
