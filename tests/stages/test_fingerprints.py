"""The real fingerprints, of a copy of the package that each test edits."""

import shutil
import sys
from pathlib import Path

import pytest

import stackcorpus
from stackcorpus.spark.same_code import TEXT_LIBRARIES
from stackcorpus.stages import fingerprints
from stackcorpus.stages.fingerprints import ASSEMBLER, CONVERTER, DUMP_READER, PARSER, names_used_by
from stackcorpus.stages.syntax import Syntax

PACKAGE = Path(stackcorpus.__file__).parent
ALL = {"parser", "dump_reader", "converter", "assembler"}


def versions():
    stages = {"parser": PARSER, "dump_reader": DUMP_READER, "converter": CONVERTER}
    found = {name: fingerprints.version_of(stage) for name, stage in stages.items()}
    return found | {"assembler": fingerprints.assembler_version()}


def forget_versions():
    fingerprints.version_of.cache_clear()
    fingerprints._module.cache_clear()


@pytest.fixture
def stale_after(tmp_path, monkeypatch):
    """Adds text to a file, and gives the stages whose version that changed."""
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(fingerprints, "files", lambda _: copy)

    def edit(path, added):
        before = versions()
        (copy / path).write_bytes((copy / path).read_bytes() + added.encode())
        forget_versions()
        return {name for name, version in versions().items() if version != before[name]}

    yield edit
    forget_versions()


@pytest.mark.parametrize(
    ("path", "stale"),
    [
        ("captures.py", ALL),
        ("model/schemas.py", ALL),
        ("model/arrow_rows.py", ALL),
        ("pages/comments.py", {"parser", "assembler"}),
        ("archives/dumps/history.py", {"dump_reader", "assembler"}),
        ("markdown/emphasis.py", {"converter", "assembler"}),
        ("stages/license.py", {"assembler"}),
        ("spark/licenses.py", {"assembler"}),
        ("threads/assembly.py", {"assembler"}),
        ("quality/settings.py", set()),
        ("spark/properties.py", set()),
        ("archives/command.py", set()),
    ],
)
def test_new_code_makes_stale_the_stages_that_use_it(path, stale, stale_after):
    assert stale_after(path, "\nLIMIT = 7\n") == stale


def test_a_module_counts_as_soon_as_a_stage_imports_it(stale_after):
    stale_after("markdown/emphasis.py", "\ndef later():\n    from stackcorpus.demo import server\n")
    assert "converter" in stale_after("demo/server.py", "\nLIMIT = 7\n")


def test_every_table_of_data_counts(stale_after):
    folders = ("pages", "markdown", "network", "threads", "model")
    tables = [
        path.relative_to(PACKAGE)
        for folder in folders
        for path in (PACKAGE / folder).rglob("[!.]*.*")
        if path.suffix not in (".py", ".pyc")
    ]
    assert tables
    assert [table for table in tables if not stale_after(table, "one\tmore\n")] == []


def test_a_comment_makes_nothing_stale(stale_after):
    assert stale_after("captures.py", "\n\n# A remark.\n") == set()


def test_another_version_of_a_text_library_makes_its_stages_stale(stale_after, monkeypatch):
    versions()
    real = fingerprints.version
    monkeypatch.setattr(fingerprints, "version", lambda name: "99" if name == "markdownify" else real(name))
    assert stale_after("errors.py", "") == {"converter", "assembler"}


def test_every_library_of_a_stage_is_known_to_shape_text_or_to_carry_it():
    carriers = {"numpy", "orjson", "pyarrow", "pydantic", "pyspark", "typing_extensions", "zstandard"}
    carriers.add("stringzilla")  # It only searches.
    used = set().union(*map(names_used_by, (PARSER, DUMP_READER, CONVERTER, ASSEMBLER)))
    libraries = {name for name in used if not name.startswith("stackcorpus")} - sys.stdlib_module_names
    assert libraries - carriers == set(TEXT_LIBRARIES)


SAMPLE = '''
"""Reads a post."""
def read(post, width=3):
    """Its title."""
    if not post:
        raise PageError("empty", f"post {post!r} has no text")
    if post == "é":
        return ValueError("bad-row: it has no date")
    return f"{post:>{width}} and {post:.2f}" "!"
'''


def version_of(source, folder):
    (folder / "sample.py").write_bytes(source.encode())
    return fingerprints.fingerprint(Syntax(folder, "sample.py").words)


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ('"""Its title."""', "# The title.", True),
        ("Reads a post.", "Reads one.", True),
        ("\n", "\r\n", True),
        ("(post, width=3)", "(\n    post,\n    width = 3,\n)", True),
        ('f"post {post!r} has no text"', '"the post is blank"', True),
        ("it has no date", "its date is missing", True),
        ('"empty"', '"blank"', False),
        ("bad-row", "no-date", False),
        ("PageError", "KeyError", False),
        ("width=3", "width=3.0", False),
        (" and ", " or ", False),
        (".2f", ".3f", False),
        ('    return f"', '        return f"', False),
    ],
)
def test_only_what_the_code_does_counts(old, new, is_same, tmp_path):
    assert old in SAMPLE
    assert (version_of(SAMPLE.replace(old, new), tmp_path) == version_of(SAMPLE, tmp_path)) == is_same


def test_every_version_of_python_gives_the_same(tmp_path):
    assert version_of(SAMPLE, tmp_path) == "fc9c1b05a1be"
