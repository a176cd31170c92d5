import json

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from stackcorpus.model.json_lines import line_sizes, with_line_ends_escaped
from stackcorpus.model.record import Thread
from stackcorpus.model.schemas import arrow_schema
from support.threads import thread

TEXTS = st.none() | st.text('a "\\\n\t\x00\x1f\x7f\x85\u2028\u2029\u2026Åè©😀/', max_size=8)
NUMBERS = st.none() | st.sampled_from([0, 9, 10, -10, 999, 10**18]) | st.integers(-(10**18), 10**18)
ITEMS = st.none() | st.fixed_dictionaries({"text": TEXTS, "flag": st.none() | st.booleans()})
RECORDS = st.fixed_dictionaries(
    {"text": TEXTS, "number": NUMBERS, "items": st.none() | st.lists(ITEMS, max_size=3)}
)
ITEM = pa.struct({"text": pa.string(), "flag": pa.bool_()})
SHAPE = pa.struct({"text": pa.string(), "number": pa.int64(), "items": pa.list_(ITEM)})


def line_of(record):
    return (
        with_line_ends_escaped(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode()) + b"\n"
    )


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.lists(RECORDS, max_size=5), st.integers(0, 2))
def test_a_lines_estimate_does_not_depend_on_its_batch(records, skipped):
    sizes = line_sizes(pa.array(records, SHAPE)[skipped:])
    assert sizes.tolist() == [line_sizes(pa.array([record], SHAPE))[0] for record in records[skipped:]]


def test_the_estimate_of_a_thread_is_a_little_high():
    record = thread(1, body='Some text, and then\n\n    print("a line of code")\n' * 20 + "More text. " * 100)
    (size,) = line_sizes(pa.array([record], pa.struct(arrow_schema(Thread))))
    assert 1 < size / len(line_of(record)) < 1.1


@settings(max_examples=100, derandomize=True, database=None)
@given(RECORDS)
def test_a_line_is_one_line_to_any_reader(record):
    (line,) = line_of(record).decode().splitlines()
    assert json.loads(line) == record
