import json
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count

import pytest

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.release import folder
from stackcorpus.release.folder import check_out, drafting
from stackcorpus.release.manifest import as_json, start_manifest
from stackcorpus.release.reader import open_release
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.shard_files import stored_file
from stackcorpus.release.verify import check_folder
from stackcorpus.storage import Place
from support.object_store import object_store

A, B, C = (f"threads/site={site}/part-00000.jsonl" for site in "abc")
OLD = {A: b"old\n", B: b"old\n", "README.md": b"The old card."}
NEW = {A: b"new\n", C: b"new\n", "README.md": b"The new card."}


class Crash(BaseException):
    pass


def export(out, files, overwrite=True):
    settings = OutputSettings(out=out, overwrite=overwrite)
    with drafting(settings) as draft:
        for name, content in files.items():
            draft.write(name, content)
        listed = {name: stored_file(draft.place, name) for name in files}
        counts = {"lines": 1, "uncompressed_bytes": 4, "licenses": {}}
        shards = [listed.pop(name) | counts for name in files if name.startswith("threads/")]
        rest = {"shards": shards, "files": list(listed.values()), "ledger": {}, "counts": {}}
        draft.publish(as_json(start_manifest("threads", settings) | rest))


def names(out):
    return set(Place(str(out)).files())


def release_in(out):
    """The files of a release that passes, or None."""
    root = Place(str(out))
    try:
        manifest = open_release(str(out))
    except StackcorpusError:
        return None
    check_folder(root, manifest)
    assert all(stored_file(root, shard["path"]).items() <= shard.items() for shard in manifest["shards"])
    return {file["path"]: (root / file["path"]).read() for file in manifest["shards"] + manifest["files"]}


def test_a_release_needs_overwrite(tmp_path):
    check_out(OutputSettings(out=tmp_path))
    export(tmp_path, OLD)
    with pytest.raises(UsageError, match="--overwrite"):
        check_out(OutputSettings(out=tmp_path))


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json", "_unfinished/chapter.tex"])
def test_someone_elses_folder_is_refused_even_with_overwrite(tmp_path, name):
    (Place(str(tmp_path)) / name).write(b'{"name": "an extension"}')
    with pytest.raises(UsageError, match=name):
        check_out(OutputSettings(out=tmp_path, overwrite=True))


@pytest.mark.parametrize("out", ["file", "file/below"])
def test_a_file_is_refused(tmp_path, out):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="is a file"):
        check_out(OutputSettings(out=tmp_path / out))


def test_overwriting_deletes_only_what_was_written(tmp_path):
    export(tmp_path, OLD)
    mine = {"notes.txt", ".git/config", "threads/site=b/.DS_Store"}
    for name in mine:
        (Place(str(tmp_path)) / name).write(b"mine")
    export(tmp_path, NEW)
    assert names(tmp_path) == {*NEW, *mine, "manifest.json"}


def test_a_strangers_file_among_the_shards_stops_the_export_before_anything_is_lost(tmp_path):
    export(tmp_path, OLD)
    (tmp_path / "threads" / "mine.jsonl").write_text("{}")
    before = names(tmp_path)
    with pytest.raises(UsageError, match=r"mine\.jsonl"):
        export(tmp_path, NEW)
    assert names(tmp_path) == before


@pytest.mark.parametrize("name", ["extra", "extra/report.json", "extra/report.json/below"])
def test_a_strangers_file_where_a_new_one_must_go_leaves_the_old_release(tmp_path, name):
    export(tmp_path, OLD)
    (Place(str(tmp_path)) / name).write(b"mine")
    with pytest.raises(UsageError, match="in the way"):
        export(tmp_path, NEW | {"extra/report.json": b"{}"})
    assert names(tmp_path) == {*OLD, name, "manifest.json"}


def test_a_manifest_cannot_have_a_file_outside_the_folder_deleted(tmp_path):
    export(tmp_path / "out", OLD)
    (tmp_path / "precious").touch()
    manifest = tmp_path / "out" / "manifest.json"
    manifest.write_text(manifest.read_text().replace(B, "../precious"))
    shutil.rmtree((tmp_path / "out" / B).parent)
    export(tmp_path / "out", NEW)
    assert (tmp_path / "precious").exists()


def test_a_full_disk_leaves_the_old_release_and_nothing_else(tmp_path):
    def filling():
        yield b"some"
        raise OSError(28, "No space left on device")

    export(tmp_path, OLD)
    with pytest.raises(OSError, match="No space"):
        export(tmp_path, NEW | {"README.md": filling()})
    assert release_in(tmp_path) == OLD
    assert {path.name for path in tmp_path.iterdir()} == {"threads", "README.md", "manifest.json"}


def test_a_failed_first_export_leaves_no_folder(tmp_path):
    with suppress(Crash), drafting(OutputSettings(out=tmp_path / "out")) as draft:
        draft.write(A, b"")
        raise Crash
    assert not (tmp_path / "out").exists()


@contextmanager
def killed_at(step):
    """From that step on, nothing more is written, moved or deleted, as after a kill."""
    steps = count(1)

    def dying(action):
        def act(*arguments):
            if next(steps) >= step:
                raise Crash
            return action(*arguments)

        return act

    with pytest.MonkeyPatch.context() as patch, suppress(Crash):
        for owner, name in [(folder.Draft, "create"), (folder, "_move"), (folder, "_delete")]:
            patch.setattr(owner, name, dying(getattr(owner, name)))
        patch.setattr(folder, "_discard_drafts", dying(folder._discard_drafts))
        yield


def kill_at_every_step(base, old):
    """What each kill left: the old release, the new one, or a folder that is refused."""
    left = []
    while left[-2:] != [NEW, NEW]:
        out = f"{base}/{len(left)}"
        if old:
            export(out, old)
        with killed_at(len(left) + 1):
            export(out, NEW, overwrite=bool(old))
        left.append(release_in(out))
        if old and not left[-1]:
            with pytest.raises(StackcorpusError, match="unfinished"):
                open_release(out)
            with pytest.raises(UsageError, match="--overwrite"):
                check_out(OutputSettings(out=out))
            # The swap is completed first, so even a run that then fails leaves a release.
            with suppress(Crash), drafting(OutputSettings(out=out, overwrite=True)):
                raise Crash
            assert release_in(out) == NEW
        export(out, NEW, overwrite=bool(old or left[-1]))
        assert (release_in(out), names(out)) == (NEW, {*NEW, "manifest.json"})
    return left


def check_kills(base):
    left = kill_at_every_step(f"{base}/again", OLD)
    assert left == sorted(left, key=[OLD, None, NEW].index)
    assert left.count(OLD) > len(NEW) and left.count(None) > len(NEW)
    assert kill_at_every_step(f"{base}/first", None).count(None) > 2 * len(NEW)


def check_second_writer(out):
    export(out, OLD)
    with drafting(OutputSettings(out=out, overwrite=True)) as draft:
        draft.write(A, b"first\n")
        with pytest.raises(StackcorpusError, match="Another `export` is using"):
            export(out, NEW)
        assert (draft.place / A).read() == b"first\n"
    assert release_in(out) == OLD


def test_a_kill_at_any_step_leaves_a_release_or_a_swap_that_the_same_command_completes(tmp_path):
    check_kills(tmp_path)


def test_a_second_writer_is_refused(tmp_path):
    check_second_writer(tmp_path)


@pytest.mark.slow
def test_kills_and_second_writers_on_an_object_store(tmp_path):
    with object_store(tmp_path) as bucket:
        check_kills(bucket)
        check_second_writer(f"{bucket}/two")


def test_a_killed_writer_does_not_block_the_next(tmp_path):
    export(tmp_path, OLD)
    program = f"""if True:
        import os
        from stackcorpus.release.folder import OutputSettings, drafting
        with drafting(OutputSettings(out={str(tmp_path)!r}, overwrite=True)) as draft:
            draft.write({B!r}, b"half")
            os.kill(os.getpid(), {int(signal.SIGKILL)})"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert release_in(tmp_path) == OLD
    export(tmp_path, NEW)
    assert (release_in(tmp_path), names(tmp_path)) == (NEW, {*NEW, "manifest.json"})


def test_a_folder_that_format_1_left_unfinished_is_taken_up(tmp_path):
    left = {
        "_unfinished/files.json": json.dumps([A, B, "manifest.json"]).encode(),
        f"_unfinished/{'0' * 32}.reserved": b"threads/site=d/part-00000-001.jsonl",
        f"_unfinished/{'1' * 32}.tmp": b"half",
        "threads/site=d/part-00000-001.jsonl": b"old\n",
        B: b"old\n",
        "notes.txt": b"mine",
    }
    for name, content in left.items():
        (Place(str(tmp_path)) / name).write(content)
    with pytest.raises(StackcorpusError, match="unfinished"):
        open_release(str(tmp_path))
    export(tmp_path, NEW, overwrite=False)
    assert names(tmp_path) == {*NEW, "manifest.json", "notes.txt"}
    assert not (tmp_path / "_unfinished").exists()
