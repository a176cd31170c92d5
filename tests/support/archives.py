"""Dumps written row by row, WARC files, and a reading of a dump that needs no Spark."""

import gzip
import io
from xml.sax.saxutils import escape

import py7zr
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from stackcorpus.archives.discovery import find_inputs
from stackcorpus.archives.dumps.tasks import Labels, readings_of
from stackcorpus.demo.model import Network
from support.website import FullWebsite

SITE = "cooking.stackexchange.com"
CREATED = "2010-01-02T03:04:05.678"
_ESCAPES = {'"': "&quot;", "\n": "&#xA;", "\r": "&#xD;", "\t": "&#x9;"}


def question(number, **more):
    row = {"Id": number, "PostTypeId": 1, "CreationDate": CREATED, "Score": 1, "Body": "<p>Why?</p>"}
    return row | {"Title": f"Question {number}", "Tags": "<eggs>", "OwnerUserId": 7} | more


def answer(number, parent, **more):
    row = {"Id": number, "PostTypeId": 2, "ParentId": parent, "CreationDate": CREATED, "Score": 0}
    return row | {"Body": "<p>Because.</p>", "OwnerUserId": 7} | more


def comment(number, post, **more):
    return {"Id": number, "PostId": post, "Score": 0, "Text": "Thanks", "CreationDate": CREATED} | more


def user(number, **more):
    return {"Id": number, "Reputation": 101, "CreationDate": CREATED, "DisplayName": "Sample User"} | more


def row_xml(row):
    """A row that is text already stands as it is."""
    if isinstance(row, str):
        return row
    values = (f'{name}="{escape(str(value), _ESCAPES)}"' for name, value in row.items() if value is not None)
    return f"  <row {' '.join(values)} />"


def table_xml(table, rows, newline="\r\n"):
    head = ['<?xml version="1.0" encoding="utf-8"?>', f"<{table.lower()}>"]
    return newline.join([*head, *map(row_xml, rows), f"</{table.lower()}>"])


def write_tables(folder, encoding="utf-8-sig", newline="\r\n", **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in tables.items():
        (folder / f"{table}.xml").write_bytes(table_xml(table, rows, newline).encode(encoding))
    return folder


def write_archive(path, codec=py7zr.FILTER_BZIP2, inside="", **tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with py7zr.SevenZipFile(path, "w", filters=[{"id": codec}]) as archive:
        for table, rows in tables.items():
            archive.writestr(table_xml(table, rows).encode("utf-8-sig"), f"{inside}{table}.xml")
    return path


def raw_rows(path, piece_bytes=2**30, notes=False):
    """What an import would store, without the nulls."""
    (dump,) = find_inputs([str(path)], SITE).dumps
    readings = readings_of(dump, Labels(SITE, "b", 1), piece_bytes, lambda _: None)
    rows = [row for reading in readings for batch in reading.run() for row in batch.to_pylist()]
    return [{k: v for k, v in row.items() if v is not None} for row in rows if bool(row["note"]) == notes]


def served(site, path, time=1_780_000_000):
    """The page that the demo's site serves, after its redirects."""
    website = FullWebsite(Network(site, clock=lambda: time))
    while (reply := website.get(f"https://{site.host}{path}")).status in (301, 302):
        path = reply.headers["Location"]
    return reply.body


def not_found(address=""):
    """The site's own page."""
    head = f'<title>Page not found - Stack Overflow</title><meta property="og:url" content="{address}">'
    head += '<link rel="stylesheet" href="https://cdn.sstatic.net/Shared/stacks.css">'
    return f"<!DOCTYPE html><html><head>{head}</head><body><h1>Page not found</h1></body></html>"


def response(url, body=b"", status=200, date="2026-06-01T00:00:00Z", **headers):
    return url, body, status, date, [(name.replace("_", "-"), value) for name, value in headers.items()]


def write_warc(path, responses, packing="records"):
    """`packing` is gzip for each of the `records`, for the whole `file`, or `none`."""
    buffer = io.BytesIO()
    writer = WARCWriter(buffer, gzip=packing == "records")
    writer.write_record(writer.create_warcinfo_record(path.name, {"software": "tests"}))
    for url, body, status, date, headers in responses:
        record = writer.create_warc_record(
            url,
            "response",
            payload=io.BytesIO(body),
            length=len(body),
            http_headers=StatusAndHeaders(f"{status} Status", headers, protocol="HTTP/1.1"),
            warc_headers_dict={"WARC-Date": date},
        )
        writer.write_record(record)
    path.write_bytes(gzip.compress(buffer.getvalue()) if packing == "file" else buffer.getvalue())
    return path
