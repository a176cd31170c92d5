"""`raw_dumps`: the rows and columns that we use of every dump, in one table."""

from typing import Literal, NotRequired, TypedDict, get_args

DumpTable = Literal["Posts", "Comments", "Users", "PostHistory", "PostLinks"]
DUMP_TABLES: tuple[DumpTable, ...] = get_args(DumpTable)

QUESTION, ANSWER = 1, 2
BODY_WRITTEN, EDITS, ROLLBACKS, TAG_CHANGES = 2, (4, 5), (7, 8), (6, 9)
CLOSED, LOCKED, UNLOCKED, PROTECTED, UNPROTECTED = 10, 14, 15, 19, 20
DUPLICATE_LINK = 3


class DumpRow(TypedDict):
    """Times are UTC text, as in `posts`."""

    site: str
    batch_id: str  # One site's dump. It changes whenever the rows do.
    dump_table: DumpTable
    note: str | None  # Only on the row that ends each piece of a file: a `Note`, as JSON.
    problem: str | None  # "short-reason: detail"

    id: int | None
    type_id: int | None
    post_id: int | None  # The post that the row is, or is about.
    related_id: int | None  # An answer's question, or the original of a duplicate.
    creation_date: str | None
    user_id: int | None
    user_name: str | None
    score: int | None  # For a user, the reputation.
    body: str | None
    license: str | None

    title: str | None
    tags: str | None
    view_count: int | None
    answer_count: int | None
    comment_count: int | None
    accepted_answer_id: int | None
    last_edit_date: str | None
    closed_date: str | None
    community_owned_date: str | None

    revision: str | None
    detail: str | None  # The revision that a rollback restores, or the number of a close reason.
    erasure: str | None  # As in `posts`.
    originals: str | None  # The ids that a closure names, with commas between them.


class Note(TypedDict):
    """What one piece of one table held."""

    rows: int
    posts: int  # The rows that `dump_posts` gives for it.
    bad_rows: int
    newest: str | None
    fingerprint: str  # Of the whole table's file.
    sequence: int  # Counts up with each dump that is imported.
    file: NotRequired[str]  # The name of the archive or XML file. Format 1 has neither this nor the next.
    sha256: NotRequired[str]  # Of the archive, on a note of its own that counts no rows.
