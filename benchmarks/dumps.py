"""Large dumps, made of copies of a small one. Every copy has its own ids and its own text."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import py7zr

SOURCE = "iota.stackexchange.com"
TABLES = ("Posts", "Comments", "Users", "PostHistory", "PostLinks")
ID_STRIDE = 100_000
_ID = rb'(?<=Id=")(?<!TypeId=")\d+(?=")'
_TEXT_START = {"Posts": rb'(?<= Body="&lt;p&gt;)', "Comments": rb'(?<= Text=")'}


def write_dump(real_data: Path, folder: Path, copies: int, first_copy: int = 0) -> Path:
    """`folder` is named after the site that the dump is to belong to."""
    if not folder.exists():
        small = _unpacked(real_data, folder.parent.parent / "unpacked")
        folder.mkdir(parents=True)
        for table in TABLES:
            _write_table(
                small / f"{table}.xml", folder / f"{table}.xml", range(first_copy, first_copy + copies)
            )
    return folder


def packed(dump: Path, codec: str = "LZMA2") -> Path:
    """The dictionary is smaller than one copy, or the archive would unpack far faster than a real one."""
    if not (archive := dump.parent / codec / f"{dump.name}.7z").exists():
        options = [f"-m0={codec}", "-mx=3", "-mmt=4", *(["-md=1m"] if codec == "LZMA2" else [])]
        subprocess.run(["7zz", "a", *options, archive, *dump.iterdir()], check=True, capture_output=True)
    return archive


def write_later_dump(dump: Path, folder: Path) -> Path:
    """Every view count is higher, and the posts of one copy in a hundred are edited."""
    if not folder.exists():
        shutil.copytree(dump, folder, ignore=shutil.ignore_patterns("Posts.xml"), copy_function=os.link)
        with (dump / "Posts.xml").open("rb") as old, (folder / "Posts.xml").open("wb") as new:
            for line in old:
                edited = re.sub(rb"(?<=&gt;copy)(?=(?:\d*00|0) )", b" edited ", line)
                new.write(edited.replace(b' ViewCount="', b' ViewCount="1'))
    return folder


def _unpacked(real_data: Path, folder: Path) -> Path:
    if not folder.exists():
        with py7zr.SevenZipFile(real_data / "dumps" / f"{SOURCE}.7z") as archive:
            archive.extractall(folder)
    return folder


def _write_table(source: Path, target: Path, copies: range) -> None:
    text = source.read_bytes()
    start, end = re.search(rb' *<row Id="\d', text).start(), text.rindex(b"</")
    pieces = re.split(b"(%s|%s)" % (_ID, _TEXT_START.get(source.stem, _ID)), text[start:end])
    varying = pieces[1::2]
    with target.open("wb") as file:
        file.write(text[:start])
        for copy in copies:
            word = b"copy%d " % copy
            pieces[1::2] = [b"%d" % (int(old) + copy * ID_STRIDE) if old else word for old in varying]
            file.write(b"".join(pieces))
        file.write(text[end:])
