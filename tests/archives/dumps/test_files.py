import json
import threading
import zipfile

import py7zr
import pytest

from stackcorpus.archives.dumps import files
from stackcorpus.archives.dumps.tasks import Labels, readings_of
from stackcorpus.errors import StackcorpusError
from support.archives import SITE, answer, comment, question, raw_rows, table_xml, write_archive, write_tables

# In UTF-16, these characters hold the bytes of "<row" one byte off.
OFF_BY_ONE = "\u3c41\u7200\u6f00\u7700\u4100 \u4100\u3c00\u7200\u6f00\u7741"
POSTS = [question(n, Body=f"<p>é😀\u2028{OFF_BY_ONE}\r\n{n}</p>") for n in range(1, 13)] + [answer(20, 1)]


@pytest.fixture
def expected(tmp_path):
    rows = raw_rows(write_tables(tmp_path / "plain", Posts=POSTS))
    assert [row["body"] for row in rows] == [post["Body"] for post in POSTS]
    return rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(("newline", "piece_bytes"), [("\r\n", 2**20), ("\n", 701), ("", 97)])
def test_encoding_line_ends_and_pieces_change_no_row(
    tmp_path, monkeypatch, expected, encoding, newline, piece_bytes
):
    monkeypatch.setattr(files, "CHUNK_BYTES", 333)
    folder = write_tables(tmp_path / SITE, encoding, newline, Posts=POSTS)
    assert raw_rows(folder, piece_bytes) == expected
    assert sum(json.loads(row["note"])["rows"] for row in raw_rows(folder, piece_bytes, notes=True)) == len(
        POSTS
    )


def test_a_declared_single_byte_encoding_is_followed(tmp_path):
    document = table_xml("Posts", [question(1, Title="Café €")]).replace("utf-8", "Windows-1252")
    (tmp_path / "Posts.xml").write_bytes(document.encode("cp1252"))
    assert raw_rows(tmp_path)[0]["title"] == "Café €"


@pytest.mark.parametrize(
    ("codec", "inside"),
    [
        (py7zr.FILTER_BZIP2, ""),
        (py7zr.FILTER_LZMA2, "a folder/"),
        (py7zr.FILTER_LZMA, ""),
        (py7zr.FILTER_COPY, ""),
    ],
)
def test_an_archive_gives_the_rows_of_its_xml(tmp_path, monkeypatch, expected, codec, inside):
    monkeypatch.setattr(files, "CHUNK_BYTES", 333)
    tables = {"Badges": [{"Id": 1}], "Posts": POSTS, "PostLinks": []}
    archive = write_archive(tmp_path / f"{SITE}.7z", codec, inside, **tables)
    assert raw_rows(archive) == expected
    assert {row["dump_table"] for row in raw_rows(archive, notes=True)} == {"Posts", "PostLinks"}


@pytest.mark.parametrize(
    "codec", [py7zr.FILTER_BZIP2, py7zr.FILTER_LZMA2, py7zr.FILTER_LZMA, py7zr.FILTER_COPY]
)
@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:90] + b"\xff" * 9 + b[99:], lambda b: b""])
def test_a_damaged_archive_is_an_error_that_names_it(tmp_path, codec, damage):
    archive = write_archive(tmp_path / f"{SITE}.7z", codec, Comments=[comment(1, 1)], Posts=POSTS)
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(StackcorpusError, match=f"{SITE}.7z is cut off or damaged"):
        raw_rows(archive)


@pytest.mark.parametrize("inside", ["", "a folder/", "a folder\\"])
def test_a_zip_file_gives_the_rows_of_its_xml_unless_it_is_damaged(tmp_path, expected, inside):
    with zipfile.ZipFile(path := tmp_path / f"{SITE}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{inside}Posts.xml", table_xml("Posts", POSTS))
        archive.writestr("__MACOSX/._Posts.xml", "junk")
    assert raw_rows(path) == expected
    whole = path.read_bytes()
    for damaged in (whole[:-30], whole[:90] + bytes(9) + whole[99:]):
        path.write_bytes(damaged)
        with pytest.raises(StackcorpusError, match="is cut off or damaged"):
            raw_rows(path)


def test_cut_off_xml_inside_a_sound_archive_is_an_error(tmp_path):
    with py7zr.SevenZipFile(tmp_path / f"{SITE}.7z", "w") as archive:
        archive.writestr(table_xml("Posts", POSTS)[:-30], "Posts.xml")
    with pytest.raises(StackcorpusError, match=r"Posts\.xml in .*7z is cut off"):
        raw_rows(tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table_xml("Posts", POSTS * 400)[:-10], "is cut off"),
        (table_xml("Comments", []), "holds <comments> where <posts> belongs"),
        ("", "is empty"),
        ("version https://git-lfs.github.com/spec/v1", "does not start as"),
    ],
    ids=["cut", "other table", "empty", "no XML"],
)
def test_a_bad_file_is_refused_from_its_ends_alone(tmp_path, content, cause):
    (tmp_path / "Posts.xml").write_text(content, "utf-8")
    with pytest.raises(StackcorpusError, match=cause):
        files.xml_file(str(tmp_path / "Posts.xml"), "Posts")


def test_each_block_is_a_piece_and_one_of_unused_tables_is_never_decoded(tmp_path, expected):
    archive = write_archive(tmp_path / f"{SITE}.7z", Votes=[{"Id": n} for n in range(500)])
    for table, rows, codec in [("Posts", POSTS, py7zr.FILTER_LZMA2), ("Users", [], py7zr.FILTER_BZIP2)]:
        with py7zr.SevenZipFile(archive, "a", filters=[{"id": codec}]) as more:
            more.writestr(table_xml(table, rows), f"{table}.xml")
    whole = archive.read_bytes()
    archive.write_bytes(whole[:90] + bytes(9) + whole[99:])
    assert len(list(files.pieces_of(files.archive_files(str(archive)), 2**30))) == 2
    assert raw_rows(archive) == expected


@pytest.mark.parametrize("codec", [py7zr.FILTER_BZIP2, py7zr.FILTER_LZMA2])
def test_a_reader_that_stops_early_leaves_no_thread_behind(tmp_path, codec):
    archive = write_archive(tmp_path / "a.7z", codec, Comments=[], Posts=POSTS, Users=[], PostLinks=[])
    before = threading.active_count()
    dump = files.Dump(SITE, {file.table: file for file in files.archive_files(str(archive))})
    batches = next(readings_of(dump, Labels(SITE, "b", 1), 2**30, lambda _: None)).run()
    next(batches)
    batches.close()
    assert threading.active_count() == before
