"""Fills outlines in from their posts, a column at a time, so that no body becomes a Python object."""

import pyarrow as pa
import pyarrow.compute as pc

from stackcorpus.model.record import DELETED_USER, Attribution, Owner, Thread
from stackcorpus.model.schemas import arrow_type
from stackcorpus.network.urls import POST_PATHS, USER_PATH

Columns = dict[str, pa.Array]
_RECORD = arrow_type(Thread)
_OWNER, _ATTRIBUTION = arrow_type(Owner), arrow_type(Attribution)


def records_of(outlines: pa.StructArray, posts: pa.RecordBatch) -> pa.StructArray:
    """An outline with no `row` gives nulls."""
    columns = dict(zip(posts.schema.names, posts.columns, strict=True))
    return _filled(outlines, columns | _derived(columns), _RECORD)


def _derived(posts: Columns) -> Columns:
    site, user_id, name = posts["site"], posts["user_id"], posts["author_name"]
    path = pa.array(POST_PATHS.values()).take(pc.index_in(posts["kind"], pa.array(POST_PATHS.keys())))
    # A page often names the author of a community wiki post without a link to their account.
    is_wiki_card = pc.and_(posts["is_community_wiki"].fill_null(False), pc.equal(posts["source"], "pages"))
    is_deleted = pc.and_not(user_id.is_null(), pc.and_(is_wiki_card, name.is_valid()))
    owner = [
        user_id,
        pc.if_else(is_deleted, DELETED_USER, name),
        pc.if_else(user_id.is_null(), None, posts["reputation"]),
    ]
    return {
        "link": _address(site, path, pc.coalesce(posts["comment_id"], posts["post_id"])),
        "answer_id": posts["post_id"],
        "owner": pa.StructArray.from_arrays(owner, type=_OWNER),
        "attribution": pa.StructArray.from_arrays(
            [name, _address(site, USER_PATH, user_id)], type=_ATTRIBUTION
        ),
        **{name: _empty_for_null(posts[name]) for name in ("tags", "duplicate_of")},
    }


def _empty_for_null(lists: pa.ListArray) -> pa.ListArray:
    return pa.ListArray.from_arrays(lists.offsets, lists.values)


def _address(site: pa.Array, path: pa.Array | str, number: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise("https:/", site, path, number.cast(pa.string()), "/")


def _filled(outlines: pa.Array, posts: Columns, shape: pa.StructType) -> pa.StructArray:
    """A comment's outline is its `row` alone."""
    is_struct = pa.types.is_struct(outlines.type)
    given = (
        dict(zip(outlines.type.names, outlines.flatten(), strict=True)) if is_struct else {"row": outlines}
    )
    for name in given.keys() & {"answers", "comments"}:
        lists = given[name]
        items = _filled(lists.values, posts, shape.field(name).type.value_type)
        given[name] = pa.ListArray.from_arrays(lists.offsets, items, mask=lists.is_null())
        given[f"{name}_included"] = lists.value_lengths().cast(pa.int64())
    if "answers_total" in given:
        given["answer_count"] = given["answers_total"]
    fields = [given[name] if name in given else posts[name].take(given["row"]) for name in shape.names]
    return pa.StructArray.from_arrays(fields, type=shape)
