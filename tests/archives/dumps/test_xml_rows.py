"""The reader against an XML parser, on every spelling that XML allows."""

from xml.etree import ElementTree

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackcorpus.archives.dumps import xml_rows
from stackcorpus.archives.dumps.xml_rows import DumpError, read_rows
from stackcorpus.archives.dumps.xml_values import integer, text, time

NAMES = ["Id", "Body", "Text"]
PIECES = st.sampled_from(
    [
        *(
            "a",
            " ",
            "\t",
            "\n",
            "\r\n",
            "é",
            "😀",
            "\u2028",
            ">",
            "/>",
            "=",
            " Text=",
            "'",
            '"',
            "lt;",
            "-->",
        ),
        *("&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&#xA;", "&#xa;", "&#xD;", "&#x9;", "&#38;", "&#x26;"),
        *("&#x1F600;", "&#0060;", "&lt;row ", "amp;", "#xA;"),
    ]
)
SPACES = st.sampled_from([" ", "  ", "\r\n\t"])


@st.composite
def documents(draw):
    as_the_site_writes = draw(st.booleans())

    def either(usual, *others):
        return usual if as_the_site_writes else draw(st.sampled_from([usual, *others]))

    document = either('\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n', "", '<!-- <row Id="0" /> -->')
    document += either("<posts>", "<!DOCTYPE posts>\n<posts\n>", "<posts xmlns:a='b'>")
    for names in draw(st.lists(st.lists(st.sampled_from([*NAMES, "Other"]), unique=True), max_size=6)):
        document += either("\r\n  ", "", '<!-- x\n<row Id="0"/> " <row/> -->', "<?note a?>") + "<row"
        for name in names:
            quote = either('"', "'")
            value = "".join(draw(st.lists(PIECES, max_size=6))).replace(quote, "")
            document += f"{draw(SPACES)}{name}{either('=', ' = ')}{quote}{value}{quote}"
        document += either(" />", "/>", "></row>", " >\n</row >")
    return (document + either("\r\n</posts>", "</posts >\n", "</posts><!-- <row/> -->")).encode()


def read(document, block=None):
    first = document.index(b">", document.index(b"<posts")) + 1 if block else len(document)
    blocks = [
        document[:first],
        *(document[at : at + block] for at in range(first, len(document), block or 1)),
    ]
    return [
        "damaged" if damaged else dict(zip(NAMES, values, strict=True))
        for rows in read_rows(blocks, "Posts", NAMES)
        for damaged, *values in zip(
            rows.damaged, *(text(rows.raw(n)).to_pylist() for n in NAMES), strict=True
        )
    ]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(documents(), st.sampled_from([None, 7, 50]))
def test_any_legal_spelling_reads_as_an_xml_parser_reads_it(document, block):
    expected = [{name: row.get(name) for name in NAMES} for row in ElementTree.fromstring(document)]
    assert read(document, block) == expected


@pytest.mark.parametrize(
    "damage",
    [
        b'<row Id="2" Body="cut of',
        b'<row Id="2" Body="a "quoted" word" />',
        b'<row Id="2" Body="<p>raw</p>" />',
        b'<row Id="2" Id="3" />',
        b"<row Id=2 />",
        b'<row Id="2"Body="" />',
        b"\0\0\0\0",
        b'w Id="2" Body="" />',
    ],
)
@pytest.mark.parametrize("block", [None, 5])
def test_damage_costs_only_its_own_row(damage, block):
    rows = read(b'<posts>\n<row Id="1" />\n%b\n<row Id="3" />\n</posts>' % damage, block)
    assert [row if row == "damaged" else row["Id"] for row in rows] == ["1", "damaged", "3"]


def test_a_document_cut_off_anywhere_is_an_error():
    document = b'<?xml version="1.0"?><posts><row Id="1" Body="&lt;/posts>" /><row Id="2" /></posts>'
    for end in range(len(document)):
        with pytest.raises(DumpError):
            read(document[:end])


@pytest.mark.parametrize("document", [b"<posts />", b"<posts></posts>", b"<Posts>\r\n</Posts>\r\n\x1a"])
def test_an_empty_table_has_no_rows(document):
    assert read(document) == []


def test_a_row_without_end_is_refused_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(xml_rows, "MAX_ROW_BYTES", 100)
    with pytest.raises(DumpError, match="more than"):
        read(b'<posts><row Body="' + b"a" * 1000 + b'" /></posts>', block=20)


@pytest.mark.parametrize(
    ("reader", "raw", "expected"),
    [
        (text, b"a&#x0E;b", "a\x0eb"),
        (text, b"&#xD83D;&#xDE00; &#xD83D; &#0;", "😀 \ufffd \ufffd"),
        (text, b"&amp;lt; &amp;#xA;", "&lt; &#xA;"),
        (text, b"fish & chips", None),
        (text, b"&nbsp;", None),
        (text, b"&#x110000;", None),
        (text, b"caf\xe9", None),
        (integer, b" -1 ", -1),
        (integer, b"&#52;2", 42),
        (integer, b"1,000", None),
        (integer, b"9" * 30, None),
        (time, b"2012-06-27T13:51:36.999", "2012-06-27T13:51:36Z"),
        (time, b"2012-06-27 13:51:36Z", "2012-06-27T13:51:36Z"),
        (time, b"2012-02-30T13:51:36", None),
        (time, b"2012-06-27T13:51:36+02:00", None),
    ],
)
def test_a_value_is_read_or_null_whatever_stands_beside_it(reader, raw, expected):
    good = {text: b"a &amp; b", integer: b"7", time: b"2020-01-01T00:00:00.000"}[reader]
    first, value, missing, last = reader(pa.array([good, raw, None, good], pa.binary())).to_pylist()
    assert (value, missing) == (expected, None)
    assert first == last is not None


@pytest.mark.parametrize("between", [b"</posts><posts>", b"<!-- never closed"])
def test_rows_that_no_parser_would_read_are_not_passed_over_in_silence(between):
    with pytest.raises(DumpError, match="has rows after its closing tag"):
        read(b'<posts><row Id="1" />%b<row Id="2" /></posts>' % between)
