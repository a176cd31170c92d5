"""Kills a real export, with its JVM and workers, at several moments."""

import os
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
    "the journal is written": "_unfinished/files.json",
    "some shards are written": "threads/*/part-00003.jsonl",
    "the card is written": "README.md",
}


def export_until(sign, lake, out, ending):
    """Returns the command's arguments, its exit status and what it printed."""
    lake.overwrite(tables.RAW_PAGES, [])
    store_as_current(lake, [*map(row, RECORDS), partial_row(999)])
    arguments = ["export", "--lake", lake.location, "--out", str(out), "--shard-size", "10KB"]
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
def test_ctrl_c_during_a_spark_job_ends_with_one_line(lake, tmp_path):
    _, status, printed = export_until("threads/*/part-00000.jsonl", lake, tmp_path / "out", signal.SIGINT)
    assert status == 130
    assert printed.splitlines()[-1].startswith("stackcorpus: interrupted.")
    assert "Traceback" not in printed


@pytest.mark.slow
@pytest.mark.parametrize("sign", MOMENTS.values(), ids=MOMENTS)
def test_a_killed_export_is_refused_and_running_again_completes_it(lake, tmp_path, capsys, sign):
    out = tmp_path / "out"
    arguments, status, _ = export_until(sign, lake, out, signal.SIGKILL)
    assert status == -signal.SIGKILL

    with pytest.raises(SystemExit):
        main(["verify", str(out)])
    assert "unfinished" in capsys.readouterr().err
    main(arguments)
    main(["verify", str(out)])
    assert shipped(out) == RECORDS
