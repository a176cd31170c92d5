"""The executor here is another Python process, with a copy of the package first on its path."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark import cloudpickle

import stackcorpus
from stackcorpus.cli.failures import explain_failure
from stackcorpus.network.sites import site_of
from stackcorpus.spark import same_code
from stackcorpus.spark.boundary import map_rows
from stackcorpus.tables import FORGOTTEN


@pytest.fixture
def copy(tmp_path):
    package = Path(stackcorpus.__file__).parent
    return shutil.copytree(package, tmp_path / "stackcorpus", ignore=shutil.ignore_patterns("__pycache__"))


def last_line_of_a_task(copy):
    ended = subprocess.run(
        [sys.executable, "-c", "import pickle, sys; print(pickle.load(sys.stdin.buffer)('SuperUser.com'))"],
        input=cloudpickle.dumps(same_code.only_with_this_code(site_of)),
        env=os.environ | {"PYTHONPATH": str(copy.parent)},
        capture_output=True,
    )
    return (ended.stdout + ended.stderr).decode().splitlines()[-1]


def test_the_same_code_runs_the_task_whatever_its_line_ends(copy):
    (copy / "captures.py").write_bytes((copy / "captures.py").read_bytes().replace(b"\n", b"\r\n"))
    (copy / ".DS_Store").write_text("Finder")
    assert last_line_of_a_task(copy) == "superuser.com"


@pytest.mark.parametrize("emptied", ["markdown/emphasis.py", "network/sites.py", "spark/same_code.py"])
def test_other_code_refuses_the_task_even_if_it_could_not_unpickle_it(emptied, copy):
    (copy / emptied).write_text("")
    assert "An executor's stackcorpus differs from the driver's" in last_line_of_a_task(copy)


def test_a_task_in_spark_names_the_library_that_differs(spark, monkeypatch):
    on_the_driver = same_code.installed_code() | {"markdownify": "0.1"}
    monkeypatch.setattr(same_code, "installed_code", lambda: on_the_driver)
    with pytest.raises(Exception) as failed:
        map_rows(spark.range(1), lambda _: [], FORGOTTEN.schema).collect()
    assert explain_failure(failed.value).startswith("An executor's markdownify differs from the driver's.")
