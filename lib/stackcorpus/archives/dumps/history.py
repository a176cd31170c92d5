"""What a post's rows in PostHistory say about it, as aggregates over its values of `event`."""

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


_IS_EDIT = f"event.type_id IN {_listed(EDITS)} AND NOT event.user_id <=> {COMMUNITY_BOT}"
_IS_WRITING = f"(event.type_id = {BODY_WRITTEN} OR {_IS_EDIT})"
_IS_ROLLBACK = f"event.type_id IN {_listed(ROLLBACKS)}"
_RESTORED = "translate(event.detail, 'ABCDEF', 'abcdef')"  # `lower` takes a second to load Unicode's tables.
# Replays the history, noting after each revision when the text then standing was written.
_REPLAYED = f"""
    try_element_at(aggregate(
        sort_array(collect_list(event)),
        CAST(array() AS ARRAY<STRUCT<revision: STRING, written: STRING>>),
        (seen, event) -> array_append(seen, named_struct('revision', event.revision, 'written', CASE
            WHEN {_IS_WRITING} THEN event.creation_date
            WHEN {_IS_ROLLBACK} THEN coalesce(
                try_element_at(filter(seen, s -> s.revision = {_RESTORED}), -1).written, event.creation_date)
            ELSE try_element_at(seen, -1).written END))
    ), -1).written
"""


def licensed_revision_date() -> Column:
    """Tag edits and the Community bot's change no licence, and a rollback restores its revision's."""
    last_writing = f"max(IF({_IS_WRITING}, event.creation_date, NULL))"
    return F.expr(f"IF(bool_or({_IS_ROLLBACK}), {_REPLAYED}, {last_writing})")


def last_event(*types: int) -> Column:
    return F.expr(f"max(IF(event.type_id IN {_listed(types)}, event, NULL))")


def in_force_since(begins: int, ends: int) -> Column:
    last = last_event(begins, ends)
    return F.when(last["type_id"] == begins, last["creation_date"])


def close_reason(number: Column) -> Column:
    known = (F.when(number.isin(*numbers), reason) for reason, numbers in _CLOSE_REASONS.items())
    return F.coalesce(*known, F.when(number.isNotNull(), "other"))
