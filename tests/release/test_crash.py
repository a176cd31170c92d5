"""Kills a real export, with its JVM and workers, at several moments."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from stackcorpus import tables
from stackcorpus.cli import main
from support.threads import partial_row, row, shipped, store_as_current, thread

RECORDS = [thread(n) for n in range(1, 301)]
MOMENTS = {
    "some shards are written": "_unfinished/*/threads/*/part-00003.jsonl",
    "the card is written": "_unfinished/*/README.md",
}


def export_until(sign, lake, out, ending, *options):
    """Returns the command's arguments, its exit status and what it printed."""
    lake.overwrite(tables.RAW_PAGES, [])
    store_as_current(lake, [*map(row, RECORDS), partial_row(999)])
    arguments = ["export", "--lake", lake.location, "--out", str(out), "--shard-size", "10KB", *options]
    own_spark = {name: value for name, value in os.environ.items() if not name.startswith("SPARK_")}
    export = subprocess.Popen(
        [sys.executable, "-m", "stackcorpus", *arguments],
        env=own_spark,
        process_group=0,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    )
    try:
        while export.poll() is None and not any(out.glob(sign)):
            time.sleep(0.005)
    finally:
        os.killpg(export.pid, ending)
    printed = export.communicate()[1]
    return arguments, export.returncode, printed


@pytest.mark.slow
def test_ctrl_c_during_a_spark_job_ends_with_one_line_and_leaves_the_old_release(lake, release, tmp_path):
    out = shutil.copytree(release.out, tmp_path / "out")
    sign = MOMENTS["some shards are written"]
    _, status, printed = export_until(sign, lake, out, signal.SIGINT, "--overwrite")
    main(["verify", str(out)])
    assert shipped(out) == release.records
    assert status == 130
    assert printed.splitlines()[-1].startswith("stackcorpus: interrupted.")
    assert "Traceback" not in printed


@pytest.mark.slow
def test_a_killed_overwrite_leaves_the_old_release(lake, release, tmp_path, capsys):
    out = shutil.copytree(release.out, tmp_path / "out")
    arguments, *_ = export_until(MOMENTS["the card is written"], lake, out, signal.SIGKILL, "--overwrite")
    main(["verify", str(out)])
    assert "_unfinished/ is no part of it" in capsys.readouterr().out
    assert shipped(out) == release.records
    main(arguments)
    main(["verify", str(out)])
    assert shipped(out) == RECORDS


@pytest.mark.slow
def test_a_killed_export_is_refused_and_running_again_completes_it(lake, tmp_path, capsys):
    sign = MOMENTS["some shards are written"]
    out = tmp_path / "out"
    arguments, status, _ = export_until(sign, lake, out, signal.SIGKILL)
    assert status == -signal.SIGKILL

    with pytest.raises(SystemExit):
        main(["verify", str(out)])
    assert "unfinished" in capsys.readouterr().err
    main(arguments)
    main(["verify", str(out)])
    assert shipped(out) == RECORDS
