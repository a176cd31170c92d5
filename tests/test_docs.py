"""Runs the commands and the Python of README and the guides as they are written, on stand-in servers."""

import re
import shlex
from pathlib import Path

import py7zr
import pytest

from stackcorpus.demo.model import Network
from support.archive_org import ArchiveOrg
from support.commands import stackcorpus, threads_in
from support.dump_writer import write_dump
from support.standin import StandIn
from support.synthetic import synthetic_site

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
HOST = "coffee.stackexchange.com"
SETTING_UP = ("make demo", "make test", "source .venv/bin/activate")  # tests/demo runs the demo.


def packed(site, folder):
    with py7zr.SevenZipFile(archive := folder / f"{HOST}.7z", "w") as files:
        for table in write_dump(site, folder / "xml").iterdir():
            files.write(table, table.name)
    return archive.read_bytes()


@pytest.fixture
def follow(spark, tmp_path, monkeypatch):
    """Only an endpoint is added to a command, so that it stays on this machine."""
    site = synthetic_site(40, HOST, long_every=0)
    for thread in site.listed():
        for post in thread.posts:
            post.body += f"<p>Grind {post.id} grams of beans, and then pour the water over them slowly.</p>"
    older = packed(site, tmp_path)
    last = site.threads[max(site.threads)]
    last.body, last.edited = "<p>Edited since.</p>", "2026-01-01T00:00:00Z"
    (tmp_path / "newer-dumps").mkdir()
    (tmp_path / f"newer-dumps/{HOST}.7z").write_bytes(packed(site, tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")

    with ArchiveOrg({f"{HOST}.7z": older}) as archive_org, StandIn(Network(site)) as sites:
        endpoints = {"download": archive_org.endpoint, "plan": sites.endpoint, "fetch": sites.endpoint}

        def follow(page):
            names, blocks = {}, re.findall(r"(?ms)^```(sh|python)\n(.*?)^```$", (ROOT / page).read_text())
            assert blocks
            for language, block in blocks:
                if language == "python":
                    exec(block, names)
                    continue
                for words in (shlex.split(line, comments=True) for line in block.splitlines()):
                    if " ".join(words) not in SETTING_UP:
                        program, command, *options = words
                        assert program == "stackcorpus" and "--against-api" not in options
                        endpoint = ["--endpoint", endpoints[command]] if command in endpoints else []
                        stackcorpus(command, *options, *endpoint)

        yield follow


def test_the_readme(follow, tmp_path):
    follow("README.md")
    assert len(threads_in(tmp_path / "release")) == 40


@pytest.mark.slow
def test_the_guides_and_the_python_page(follow, tmp_path):
    for page in ("first-corpus", "quarterly-update", "python"):
        follow(f"docs/{page}.md")
    assert f'"https://{HOST}/questions/1"' in (tmp_path / "delivery/removed.jsonl").read_text()
    assert "Edited since." in [thread["body_markdown"] for thread in threads_in(tmp_path / "delivery")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_docs_leads_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], path
