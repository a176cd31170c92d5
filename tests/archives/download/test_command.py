import gzip
import json
import random
import shutil
import time
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import urllib3

from stackcorpus.archives.discovery import find_inputs
from stackcorpus.archives.download import transfer
from stackcorpus.archives.download.listing import archives_in
from support.archive_org import ArchiveOrg
from support.commands import stackcorpus

BEER, CONTENT = "beer.stackexchange.com.7z", random.Random(1).randbytes(40_000)
OTHERS = ["stackoverflow.com-Posts.7z", "stackoverflow.com-Users.7z", "meta.pt.stackoverflow.com.7z"]
UNUSED = ["stackoverflow.com-Votes.7z", "Sites.xml", "example.com.7z"]


@pytest.fixture
def server():
    with ArchiveOrg({BEER: CONTENT} | {name: name.encode() for name in OTHERS + UNUSED}) as running:
        yield running


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my dumps"


def download(server, out, *more, site="alcohol.stackexchange.com", status=0):
    arguments = ("--endpoint", server.endpoint, "--out", out, "--site", site, *more)
    return stackcorpus("download", *arguments, status=status)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*")}


def test_it_gets_what_import_reads_and_nothing_twice(server, out):
    assert "1 archive, 40.0 kB in all" in download(server, out)
    assert files_in(out) == {BEER: CONTENT}
    printed = download(server, out, site="all")
    assert "3 downloaded and 1 already there" in printed
    assert "July 2024" not in printed
    download(server, out, site="stackoverflow.com")
    assert sorted(name for name, _ in server.served) == sorted(files_in(out)) == sorted([BEER, *OTHERS])


def test_it_goes_on_where_a_connection_broke_and_waits_when_told_to(server, out):
    server.faults, started = ["cut", 429, "cut", "no-range"], time.monotonic()
    download(server, out)
    assert time.monotonic() - started >= 1
    assert [start for _, start in server.served] == [0, 20_000, 20_000, 0]
    assert files_in(out) == {BEER: CONTENT}


@pytest.mark.parametrize(("damage", "starts"), [(b"", [20_000]), (b"!", [20_001, 0])])
def test_a_later_run_goes_on_from_the_partial_file(server, out, damage, starts):
    server.faults = ["cut", *["nothing"] * 3]
    assert "keeps breaking off after 20,000 bytes" in download(server, out, status=1)
    (partial,) = out.iterdir()
    assert partial.suffix == ".part"
    partial.write_bytes(partial.read_bytes() + damage)
    server.served.clear()
    download(server, out)
    assert ([start for _, start in server.served], files_in(out)) == (starts, {BEER: CONTENT})


@pytest.mark.parametrize(
    ("faults", "problem", "kept"),
    [
        (["notice"], "was answered with 20 bytes instead of 40,000", b""),
        (["cut", "notice"], "was answered with 20 bytes instead of 40,000", CONTENT[:20_000]),
        (["cut", *["notice-of-no-length"] * 3], "keeps breaking off after 20,000 bytes", CONTENT[:20_000]),
    ],
    ids=range(3),
)
def test_a_page_in_place_of_the_archive_leaves_the_partial_file_alone(server, out, faults, problem, kept):
    server.faults = list(faults)
    printed = download(server, out, status=1)
    assert b"".join(files_in(out).values()) == kept
    assert problem in printed
    download(server, out)
    assert files_in(out) == {BEER: CONTENT}


def test_a_wrong_or_absent_file_is_named_and_the_others_still_come(server, out):
    server.faults = ["garbled"]
    del server.files[OTHERS[0]]
    printed = download(server, out, site="all", status=1)
    assert f"{BEER} does not have the checksum" in printed
    assert f"{OTHERS[0]} was answered with status 404" in printed
    assert sorted(files_in(out)) == sorted(OTHERS[1:])


def test_a_server_that_keeps_failing_stops_the_run(server, out, monkeypatch):
    monkeypatch.setattr(transfer, "_RETRY", urllib3.Retry(total=1, status_forcelist=[503]))
    server.faults = [503] * 9
    assert "is busy or failing" in download(server, out, site="all", status=1)
    assert (len(server.served), files_in(out)) == (2, {})


def test_another_file_of_the_same_name_is_kept(server, out):
    out.mkdir()
    (out / BEER).write_bytes(b"a newer dump")
    assert f"now {BEER}.1.old" in download(server, out)
    assert files_in(out) == {BEER: CONTENT, f"{BEER}.1.old": b"a newer dump"}


def test_nothing_is_asked_for_without_the_space_or_with_a_wrong_option(server, out, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=39_000))
    assert "needs 40.0 kB" in download(server, out, status=1)
    assert "no dump of superuser.com" in download(server, out, site="superuser.com", status=2)
    assert "no item other" in download(server, out, "--item", "other", status=2)
    assert "must be an item's id" in download(server, out, "--item", "../other", status=2)
    assert server.served == []


def test_a_later_item_has_folders_and_terms_and_no_name_leads_outside(tmp_path, out):
    names = [
        "../superuser.com.7z",
        "/tmp/askubuntu.com.7z",
        "..\\serverfault.com.7z",
        "a/../stackapps.com.7z",
    ]
    files = {f"dump of 2026/{BEER}": CONTENT} | dict.fromkeys(names, b"outside")
    with ArchiveOrg(files, "stackexchange_20260930") as server:
        printed = download(server, out, "--item", server.item, site="all")
    assert "do not train a large language model" in printed
    assert sorted(tmp_path.rglob("*")) == [out, out / BEER]


def test_the_real_listing_of_2026_gives_an_archive_that_import_reads(real_data, out):
    name = "chess.meta.stackexchange.com.7z"
    with ArchiveOrg({name: (real_data / "dumps" / name).read_bytes()}) as server:
        listing = gzip.decompress((real_data / "archive-org" / "metadata-2026.json.gz").read_bytes())
        server.listing = json.loads(listing)
        download(server, out, site="chess.meta.stackexchange.com")
    assert [len(dump.files) for dump in find_inputs([str(out)]).dumps] == [5]


def test_every_archive_of_the_real_listing_of_2018_is_known(real_data):
    with gzip.open(real_data / "archive-org" / "stackexchange_files-2018.xml.gz") as file:
        files = [
            each.attrib | {part.tag: part.text for part in each} for each in ElementTree.parse(file).getroot()
        ]
    chosen = archives_in(json.dumps({"files": files}).encode(), "stackexchange", ["all"])
    left = {each["name"] for each in files if each["name"].endswith(".7z")} - {each.name for each in chosen}
    assert left == {f"stackoverflow.com-{table}.7z" for table in ("Badges", "Tags", "Votes")}
