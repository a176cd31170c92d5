import re
from xml.etree import ElementTree

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from stackcorpus.archives.dumps.xml_references import unescape

PIECES = [
    "&lt;",
    "&gt;",
    "&amp;",
    "&quot;",
    "&#xA;",
    "&#xD;",
    "&apos;",
    "&#65;",
    "&",
    "&l",
    "t;",
    "lt;",
    "é",
    "a",
]
VALUES = st.none() | st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


def as_a_parser_reads(value):
    if value is None or re.search("&(?![#a-zA-Z0-9]+;)", value):
        return None
    try:
        return ElementTree.fromstring(f'<row a="{value}"/>').get("a")
    except ElementTree.ParseError:
        return None


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(st.lists(VALUES, max_size=6))
def test_each_value_is_read_by_itself_whatever_follows_it(values):
    assert unescape(pa.array(values, pa.string())).to_pylist() == list(map(as_a_parser_reads, values))


def test_a_reference_does_not_run_on_into_the_next_value():
    values = pa.array(["&lt;&l", "", None, "t;&gt;", "&"])
    assert unescape(values).to_pylist() == [None, "", None, "t;>", None]
