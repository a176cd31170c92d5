"""From Arrow batches of posts and captures to batches of `threads`."""

from collections.abc import Iterable, Iterator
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
from stackcorpus.threads.forgetting import CHANGED_COLUMNS, READ_COLUMNS, Requests
from stackcorpus.threads.links import PATH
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


def assemble_batches(ordered: Iterable[pa.RecordBatch], requests: Requests) -> Iterator[pa.RecordBatch]:
    """The rows of one `site` and `group` follow each other, and make one thread."""
    waiting: list[pa.RecordBatch] = []
    for batch in ordered:
        # The last group may go on in the next batch.
        if cut := _start_of_last_group(batch):
            yield _threads(pa.concat_batches([*waiting, batch[:cut]]), requests)
            waiting = []
        waiting.append(batch[cut:])
    if waiting:
        yield _threads(pa.concat_batches(waiting), requests)


def _start_of_last_group(batch: pa.RecordBatch) -> int:
    groups = batch["group"].to_numpy()
    return int(np.argmax(groups == groups[-1])) if len(groups) else 0


def _threads(batch: pa.RecordBatch, requests: Requests) -> pa.RecordBatch:
    sites = pc.unique(batch["site"]).drop_null().to_pylist()
    has_erased = batch["erasure"].null_count < len(batch)  # What is erased stays out without a request.
    forgotten = {site: requests.of(site) for site in sites if has_erased or site in requests.sites}
    batch = _without_links(batch, requests) if requests.sites else batch
    read = batch.select(
        [
            *_OF_POSTS,
            *(READ_COLUMNS if forgotten else ()),
            *(_OF_CAPTURES if "url" in batch.schema.names else ()),
        ]
    )
    rows = list(rows_of([read.append_column("row", pa.array(np.arange(len(batch))))]))
    found = (
        assemble_thread(list(group), forgotten.get(site))
        for (site, _), group in groupby(rows, itemgetter("site", "group"))
    )
    outlines = pa.array(list(filter(None, found)), _OUTLINED)
    for name in CHANGED_COLUMNS if forgotten else ():
        values = pa.array([row[name] for row in rows], batch[name].type)
        batch = _with_column(batch, name, values)

    records = records_of(outlines, batch)
    columns = dict(zip(records.type.names, records.flatten(), strict=True))
    columns |= {name: outlines.field(name) for name in (*_KEY, *Account.__annotations__)}
    columns["line_bytes"] = pc.if_else(outlines.field("row").is_valid(), line_sizes(records), 0)
    return pa.record_batch([columns[name] for name in SCHEMA.names], SCHEMA)


def _without_links(batch: pa.RecordBatch, requests: Requests) -> pa.RecordBatch:
    has_link = pc.match_substring_regex(batch["body_markdown"], PATH).fill_null(False)
    posts = rows_of([batch.select(["body_markdown", "site"]).filter(has_link)])
    bodies = pa.array(
        [requests.without_links(post["body_markdown"], post["site"]) for post in posts], pa.string()
    )
    return _with_column(
        batch, "body_markdown", pc.replace_with_mask(batch["body_markdown"], has_link, bodies)
    )


def _with_column(batch: pa.RecordBatch, name: str, values: pa.Array) -> pa.RecordBatch:
    return batch.set_column(batch.schema.get_field_index(name), name, values)
