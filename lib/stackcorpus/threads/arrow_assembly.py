"""From Arrow batches of posts and captures to batches of `threads`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stackcorpus.model.account import Account
from stackcorpus.model.arrow_rows import rows_of
from stackcorpus.model.json_lines import line_sizes
from stackcorpus.model.record import Thread
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.threads.assembly import assemble_thread
from stackcorpus.threads.forgetting import CHANGED_COLUMNS, Forgotten
from stackcorpus.threads.outlines import Outline
from stackcorpus.threads.records import records_of

SCHEMA = arrow_schema(Thread, Account)
_KEY = ("site", "question_id")
_OUTLINED = pa.struct([*map(SCHEMA.field, _KEY), *arrow_schema(Outline, Account)])
# What the choice of a version depends on.
_OF_POSTS = (
    *(*_KEY, "group", "source", "capture_id", "problem", "kind", "post_id", "comment_id", "score"),
    *("creation_date", "snapshot_date", "answers_total", "comments_total", "accepted_answer_id"),
    *("is_accepted", "conversion_fault", "round_trip_ok"),
)
_OF_CAPTURES = ("url", "page_kind", "outcome", "generation", "captured_at")


def assemble_batches(
    ordered: Iterable[pa.RecordBatch], forgotten: Mapping[str, Forgotten]
) -> Iterator[pa.RecordBatch]:
    """The rows of one `site` and `group` follow each other, and make one thread."""
    waiting: list[pa.RecordBatch] = []
    for batch in ordered:
        # The last group may go on in the next batch.
        if cut := _start_of_last_group(batch):
            yield _threads(pa.concat_batches([*waiting, batch[:cut]]), forgotten)
            waiting = []
        waiting.append(batch[cut:])
    if waiting:
        yield _threads(pa.concat_batches(waiting), forgotten)


def _start_of_last_group(batch: pa.RecordBatch) -> int:
    groups = batch["group"].to_numpy()
    return int(np.argmax(groups == groups[-1])) if len(groups) else 0


def _threads(batch: pa.RecordBatch, forgotten: Mapping[str, Forgotten]) -> pa.RecordBatch:
    changed = CHANGED_COLUMNS if forgotten.keys() & pc.unique(batch["site"]).to_pylist() else ()
    read = batch.select([*_OF_POSTS, *changed, *(_OF_CAPTURES if "url" in batch.schema.names else ())])
    rows = list(rows_of([read.append_column("row", pa.array(np.arange(len(batch))))]))
    found = (
        assemble_thread(list(group), forgotten.get(site))
        for (site, _), group in groupby(rows, itemgetter("site", "group"))
    )
    outlines = pa.array(list(filter(None, found)), _OUTLINED)
    for name in changed:
        values = pa.array([row[name] for row in rows], batch[name].type)
        batch = batch.set_column(batch.schema.get_field_index(name), name, values)

    records = records_of(outlines, batch)
    columns = dict(zip(records.type.names, records.flatten(), strict=True))
    columns |= {name: outlines.field(name) for name in (*_KEY, *Account.__annotations__)}
    columns["line_bytes"] = pc.if_else(outlines.field("row").is_valid(), line_sizes(records), 0)
    return pa.record_batch([columns[name] for name in SCHEMA.names], SCHEMA)
