import hashlib
import json
import shutil

import pytest

from stackcorpus.cli import main
from support.threads import OTHER_SITE

SHARD = f"threads/site={OTHER_SITE}/part-00000.jsonl"


@pytest.fixture
def out(release, tmp_path):
    return shutil.copytree(release.out, tmp_path / "out")


@pytest.fixture
def refusal(out, capsys):
    def verify():
        with pytest.raises(SystemExit) as stopped:
            main(["verify", str(out)])
        assert stopped.value.code == 1
        return capsys.readouterr().err

    return verify


def edit_manifest(out, change):
    manifest = json.loads((out / "manifest.json").read_text())
    change(manifest)
    (out / "manifest.json").write_text(json.dumps(manifest))


def forge(out, change, keep_parquet=False):
    """Change the first thread, and make the manifest's sizes and hashes match."""
    records = [json.loads(line) for line in (out / SHARD).read_text().splitlines()]
    change(records[0])
    content = "".join(json.dumps(record) + "\n" for record in records).encode()
    (out / SHARD).write_bytes(content)

    def match(manifest):
        entry = next(shard for shard in manifest["shards"] if shard["path"] == SHARD)
        entry.update(
            bytes=len(content), uncompressed_bytes=len(content), sha256=hashlib.sha256(content).hexdigest()
        )
        if not keep_parquet:
            (out / entry.pop("parquet")["path"]).unlink()

    edit_manifest(out, match)


def test_a_copy_passes_and_hidden_files_do_not_matter(out, capsys):
    (out / "threads" / ".DS_Store").write_text("x")
    main(["verify", str(out)])
    assert "27 records" in capsys.readouterr().out


@pytest.mark.parametrize("name", [SHARD, f"parquet/threads/{OTHER_SITE}-00000.parquet", "README.md"])
def test_a_flipped_byte(out, refusal, name):
    content = bytearray((out / name).read_bytes())
    content[100] ^= 1
    (out / name).write_bytes(content)
    assert f"{name} has changed" in refusal()


def test_a_missing_shard(out, refusal):
    (out / SHARD).unlink()
    assert f"{SHARD} is missing" in refusal()


def test_an_extra_shard(out, refusal):
    shutil.copy(out / SHARD, (out / SHARD).with_stem("part-00001"))
    assert "part-00001.jsonl is not in the manifest" in refusal()


def test_a_dropped_answer_whose_hashes_match(out, refusal):
    forge(out, lambda record: record["answers"].pop())
    message = refusal()
    assert "threads.answers_counted" in message
    assert f"https://{OTHER_SITE}/questions/10\n" in message
    assert f"{SHARD} does not hold the lines and posts" in message


def test_a_line_that_differs_from_its_parquet_row(out, refusal):
    forge(out, lambda record: record.update(title="Another"), keep_parquet=True)
    assert "line 1: its row in parquet/" in refusal()


def test_a_line_outside_the_schema(out, refusal):
    forge(out, lambda record: record["answers"][0].pop("content_license"))
    assert "line 1: answers/0 does not fit the schema" in refusal()


def test_a_ledger_that_was_changed(out, refusal):
    edit_manifest(out, lambda manifest: manifest["ledger"]["answers"].update(shipped=1))
    message = refusal()
    assert "The shards hold 54 answers, and the ledger says 1" in message
    assert "does not add up for answers" in message


def test_a_file_outside_the_folder_is_never_opened(out, refusal):
    shutil.move(out / "README.md", out.parent)
    edit_manifest(out, lambda manifest: manifest["files"][0].update(path="../README.md"))
    assert "../README.md is missing" in refusal()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format_version=3), "Upgrade"),
        (lambda manifest: manifest.pop("shards"), "damaged"),
        (lambda manifest: manifest["shards"][0].pop("sha256"), "damaged"),
        (lambda manifest: manifest["ledger"]["pages"].update(input="many"), "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_used(out, refusal, change, cause):
    edit_manifest(out, change)
    assert cause in refusal()


def test_a_folder_without_a_manifest(out, refusal):
    (out / "manifest.json").unlink()
    assert "no release" in refusal()


def test_a_thread_in_another_sites_folder(out, refusal):
    forge(out, lambda record: record.update(site="superuser.com"))
    assert "it is of superuser.com" in refusal()
