"""Which rows and attributes of each table we keep, and what makes a row bad."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stackcorpus.archives.dumps.xml_rows import Mask, Rows
from stackcorpus.archives.dumps.xml_values import integer, part, text, time
from stackcorpus.model import dump_row as tables
from stackcorpus.model.dump_row import ANSWER, CLOSED, QUESTION, ROLLBACKS, DumpTable

# The company put these into the dumps of mid-2025. They never stood on a site.
PLANTED_POSTS = (1000000001, 1000000010)
_REVISIONS = (tables.BODY_WRITTEN, *tables.EDITS, *ROLLBACKS, *tables.TAG_CHANGES)
_STATES = (CLOSED, tables.LOCKED, tables.UNLOCKED, tables.PROTECTED, tables.UNPROTECTED)
_IN_THREADS = (QUESTION, ANSWER)
_TIMES_OF_A_ROW = ("creation_date", "last_edit_date", "closed_date")
_ORIGINALS = r'"OriginalQuestionIds"\s*:\s*\[(?P<ids>[0-9, ]+)\]'
_GUID_OR_NUMBER = r"(?P<detail>[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}|^[0-9]+$)"


@dataclass(frozen=True)
class Field:
    attribute: str
    read: Callable[[pa.BinaryArray], pa.Array]
    required: bool = False
    types: tuple[int, ...] = ()  # It is read only from rows of these types.
    may_fail: bool = False  # A value that cannot be read becomes null, and its row is kept.


@dataclass(frozen=True)
class Layout:
    fields: dict[str, Field]  # By column. `type_id` comes first.
    kept_types: tuple[int, ...] = ()

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys(field.attribute for field in self.fields.values()))


_ID = Field("Id", integer, required=True)
_POST = Field("PostId", integer, required=True)
_CREATED = Field("CreationDate", time, required=True)
LAYOUTS: dict[DumpTable, Layout] = {
    "Posts": Layout(
        {
            "type_id": Field("PostTypeId", integer, required=True),
            "id": _ID,
            "post_id": _ID,
            "related_id": Field("ParentId", integer, required=True, types=(ANSWER,)),
            "creation_date": _CREATED,
            "user_id": Field("OwnerUserId", integer),
            "user_name": Field("OwnerDisplayName", text),
            "score": Field("Score", integer),
            "body": Field("Body", text, required=True, types=_IN_THREADS),
            "license": Field("ContentLicense", text),
            "title": Field("Title", text, required=True, types=(QUESTION,)),
            "tags": Field("Tags", text, types=(QUESTION,)),
            "view_count": Field("ViewCount", integer, types=(QUESTION,)),
            "answer_count": Field("AnswerCount", integer, types=(QUESTION,)),
            "comment_count": Field("CommentCount", integer),
            "accepted_answer_id": Field("AcceptedAnswerId", integer, types=(QUESTION,)),
            "last_edit_date": Field("LastEditDate", time),
            "closed_date": Field("ClosedDate", time, types=(QUESTION,)),
            "community_owned_date": Field("CommunityOwnedDate", time),
            "deletion_date": Field("DeletionDate", time),
        }
    ),
    "Comments": Layout(
        {
            "id": _ID,
            "post_id": _POST,
            "creation_date": _CREATED,
            "user_id": Field("UserId", integer),
            "user_name": Field("UserDisplayName", text),
            "score": Field("Score", integer),
            "body": Field("Text", text),
            "license": Field("ContentLicense", text),
        }
    ),
    "Users": Layout(
        {
            "id": _ID,
            "creation_date": Field("CreationDate", time, may_fail=True),
            "user_name": Field("DisplayName", text),
            "score": Field("Reputation", integer),
        }
    ),
    "PostHistory": Layout(
        {
            "type_id": Field("PostHistoryTypeId", integer, required=True),
            "id": _ID,
            "post_id": _POST,
            "creation_date": _CREATED,
            "user_id": Field("UserId", integer, types=tables.EDITS),
            "revision": Field("RevisionGUID", lambda raw: pc.ascii_lower(text(raw)), types=_REVISIONS),
            "detail": Field("Comment", part(_GUID_OR_NUMBER), types=(*ROLLBACKS, CLOSED), may_fail=True),
            "originals": Field("Text", part(_ORIGINALS), types=(CLOSED,), may_fail=True),
        },
        kept_types=_REVISIONS + _STATES,
    ),
    "PostLinks": Layout(
        {
            "type_id": Field("LinkTypeId", integer, required=True),
            "id": Field("Id", integer),
            "post_id": _POST,
            "related_id": Field("RelatedPostId", integer, required=True),
            "creation_date": Field("CreationDate", time, may_fail=True),
        },
        kept_types=(tables.DUPLICATE_LINK,),
    ),
}


@dataclass
class Decoded:
    columns: dict[str, pa.Array]  # With `problem`.
    rows: int
    posts: int
    newest: str | None


def decode(table: DumpTable, rows: Rows) -> Decoded:
    layout = LAYOUTS[table]
    columns: dict[str, pa.Array] = {}
    faults = {"malformed-row: it is not well-formed XML": rows.damaged}
    for column, spec in layout.fields.items():
        applies = _among(columns["type_id"], spec.types) if spec.types else np.ones(len(rows), bool)
        raw = rows.raw(spec.attribute, applies)
        columns[column] = spec.read(raw)
        if columns[column].null_count:
            unread = _mask(columns[column].is_null()) & applies
            given = _mask(pc.greater(pc.binary_length(raw), 0))
            faults[f"bad-value: {spec.attribute} cannot be read"] = unread & given & (not spec.may_fail)
            faults[f"missing-field: it has no {spec.attribute}"] = unread & ~given & spec.required
    is_sound = ~np.any(list(faults.values()), axis=0)
    is_post = np.full(len(rows), table == "Comments")
    if table == "Posts":
        is_post = _among(columns["type_id"], _IN_THREADS)
        planted = _among(columns["id"], PLANTED_POSTS)
        is_sound &= ~planted
        faults = {
            "planted-post: it was added to the dump, and never stood on the site": planted,
            "deleted-post: it was deleted from the site": is_post
            & _mask(columns.pop("deletion_date").is_valid()),
        } | faults
    newest = _newest(columns, is_sound)

    columns["problem"] = _first(faults, table, len(rows))
    is_bad = _mask(columns["problem"].is_valid())
    if is_bad.any():
        # Nothing will use them, and a deleted post's words should not lie about in the lake.
        for column in columns.keys() & {"body", "title", "user_name"}:
            columns[column] = pc.if_else(is_bad, None, columns[column])
    if layout.kept_types:
        kept = pa.array(_among(columns["type_id"], layout.kept_types) | is_bad)
        columns = {name: values.filter(kept) for name, values in columns.items()}
    return Decoded(columns, len(rows), int(np.count_nonzero(is_post | is_bad)), newest)


def _newest(columns: dict[str, pa.Array], among: Mask) -> str | None:
    times = (pc.max(columns[name].filter(among)).as_py() for name in _TIMES_OF_A_ROW if name in columns)
    return max(filter(None, times), default=None)


def _first(faults: dict[str, Mask], table: DumpTable, count: int) -> pa.StringArray:
    chosen = np.select(list(faults.values()), range(len(faults)), -1) if count else np.empty(0, np.int64)
    problems = pa.array([fault.replace(": ", f": a row of {table}: ", 1) for fault in faults])
    return problems.take(pa.array(chosen, mask=chosen < 0))


def _among(values: pa.Int64Array, wanted: tuple[int, ...]) -> Mask:
    return _mask(pc.is_in(values, pa.array(wanted, pa.int64())))


def _mask(values: pa.BooleanArray) -> Mask:
    mask: Mask = (values.fill_null(False) if values.null_count else values).to_numpy(zero_copy_only=False)
    return mask
