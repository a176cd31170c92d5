import hashlib
import json

import pytest

from stackcorpus.archives.discovery import find_inputs
from stackcorpus.archives.dumps.importing import import_dumps
from stackcorpus.archives.dumps.summary import dump_summary
from stackcorpus.lake.folder_lake import FolderLake
from stackcorpus.settings import LakeSettings
from support.archives import SITE, comment, question, user, write_archive, write_tables
from support.commands import stackcorpus


def imported(folder):
    lake = FolderLake(LakeSettings(lake=folder / "lake"))
    (lines,) = import_dumps(lake, find_inputs([str(folder)]).dumps)
    (summary,) = dump_summary(lake)
    return "\n".join(lines), summary


def test_each_source_file_is_named_and_each_archive_has_its_hash(tmp_path):
    folder = write_tables(tmp_path / SITE, Users=[user(7)])
    archives = [
        write_archive(folder / f"{SITE}-Comments.7z", Comments=[comment(1, 1)]),
        write_archive(folder / f"{SITE}-Posts.7z", Posts=[question(1)]),
    ]
    _, summary = imported(tmp_path)
    assert summary["rows"] == {"Posts": 1, "Comments": 1, "Users": 1}
    assert summary["files"] == [
        {"name": "Users.xml", "sha256": None},
        *({"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()} for path in archives),
    ]


@pytest.mark.parametrize(("newest", "applies"), [("2024-04-07", False), ("2024-06-30", True)])
def test_a_dump_after_that_of_april_2024_comes_with_the_condition_on_training(tmp_path, newest, applies):
    write_tables(tmp_path / SITE, Posts=[question(1, CreationDate=f"{newest}T00:00:00.000")])
    printed, summary = imported(tmp_path)
    assert ("do not train a large language model" in printed) == applies
    assert bool(summary["training_condition"]) == applies


@pytest.mark.slow
def test_the_manifest_and_the_card_give_the_archive_and_its_terms(spark, tmp_path):
    posts = [question(1, CreationDate="2024-09-30T00:00:00.000", AnswerCount=0, CommentCount=0)]
    archive = write_archive(tmp_path / f"{SITE}.7z", Posts=posts, Users=[user(7)])
    stackcorpus("import", "--lake", tmp_path / "lake", archive)
    stackcorpus("build", "--lake", tmp_path / "lake", "--out", tmp_path / "out")
    (dump,) = json.loads((tmp_path / "out" / "manifest.json").read_text())["sources"]["dumps"]
    assert dump["files"] == [
        {"name": archive.name, "sha256": hashlib.sha256(archive.read_bytes()).hexdigest()}
    ]
    assert "do not train a large language model" in (tmp_path / "out" / "README.md").read_text()
