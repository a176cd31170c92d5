import io
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rich.console import Console

from stackcorpus import progress
from stackcorpus.progress import Amount, report, step
from stackcorpus.spark.boundary import map_rows
from stackcorpus.spark.session import spark_session
from stackcorpus.tables import FORGOTTEN
from support.services import wait_until


@pytest.fixture
def screen(monkeypatch, request):
    """What is shown, in a log unless the test asks for a terminal. Time passes quickly."""
    is_terminal, shown = getattr(request, "param", False), io.StringIO()
    console = Console(file=shown, force_terminal=is_terminal, force_interactive=is_terminal, markup=False)
    monkeypatch.setattr(progress, "console", console)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOOKS", 0.05)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOG_LINES", 0.05)
    return shown.getvalue


def test_the_time_left_follows_from_the_pace_of_this_run():
    resumed = progress._Step("Downloading", Amount(4 * 10**9, 10**10, "bytes"), started=0)
    assert resumed.look(1) == "Downloading: 4.0 GB of 10.0 GB (40%), running for 1 s"
    resumed.reported = Amount(5 * 10**9, 10**10, "bytes")
    assert resumed.look(61) == "Downloading: 5.0 GB of 10.0 GB (50%), about 5 min left"


def test_each_of_sparks_passes_has_its_own_time_left(monkeypatch):
    stages = []
    monkeypatch.setattr(progress, "_spark_stages", lambda: stages)
    assembling = progress._Step("Assembling", started=0)
    assert assembling.look(7200) == "Assembling: running for 2.0 h"
    stages[:] = [Amount(0, 4000, "tasks", 7), Amount(0, 9000, "tasks", 8)]
    assembling.look(7200)
    stages[0] = Amount(1000, 4000, "tasks", 7)
    assert assembling.look(7210) == "Assembling: 1,000 of 4,000 tasks (25%), about 30 s left in this pass"


@pytest.mark.parametrize("screen", [False, True], indirect=True)
def test_a_log_and_a_terminal_show_how_far_the_innermost_step_is(screen):
    with step("Importing"), step("Reading [b]") as results:
        report(1, 4, "files")
        wait_until(lambda: "Reading [b]: 1 of 4 files (25%)" in screen(), "the first line", 20)
        report(2, 4, "files")
        wait_until(lambda: re.search(r"\(50%\), about \d+ s left", screen()), "the time left", 20)
        results.append("4 files")
    assert "4 files" in screen().rpartition("Reading")[2]


def test_a_step_shows_the_tasks_of_spark_without_being_told(spark, screen, tmp_path):
    def wait_in_the_last_task(rows):
        while next(rows, {}).get("id") == 3:
            for _ in range(1200):
                time.sleep(0 if (tmp_path / "seen").exists() else 0.1)
        return []

    tasks = map_rows(spark_session().range(0, 4, 1, 4), wait_in_the_last_task, FORGOTTEN.schema)
    with step("Parsing"), ThreadPoolExecutor() as pool:
        pool.submit(tasks.collect)
        wait_until(lambda: "Parsing: 3 of 4 tasks (75%)" in screen(), "the line")
        (tmp_path / "seen").touch()
