"""A container as Spark's own image makes it: no home to write to, and the C locale."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from stackcorpus.spark.jars import SPARK_HOME, session_jars
from stackcorpus.spark.own_files import cached, process_log
from support.commands import threads_in

ROOT = Path(__file__).parents[2]
POSTS = """<posts><row Id="1" PostTypeId="1" CreationDate="2020-01-01T00:00:00.000" Score="1" ViewCount="1"
Body="&lt;p&gt;Why?&lt;/p&gt;" OwnerDisplayName="Ann" Title="A question" Tags="|why|" AnswerCount="0"
CommentCount="0" /></posts>""".replace("\n", " ").replace("><", ">\n<")


@pytest.fixture
def bare(tmp_path):
    """The variables of such a machine. Its home lies below a file, which stops even root."""
    (tmp_path / "file").touch()
    (tmp_path / "tmp").mkdir()
    (tmp_path / "current").mkdir()
    (dump := tmp_path / "café" / "coffee.stackexchange.com").mkdir(parents=True)
    (dump / "Posts.xml").write_text(POSTS)
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "PYSPARK_", "SPARK_"))}
    return kept | {"HOME": str(tmp_path / "file" / "home"), "TMPDIR": str(tmp_path / "tmp"), "LC_ALL": "C"}


def run(program, bare, *arguments):
    current = Path(bare["TMPDIR"]).with_name("current")
    return subprocess.run([*program, *arguments], env=bare, cwd=current, capture_output=True, text=True)


STACKCORPUS = [sys.executable, "-m", "stackcorpus"]


def test_a_command_that_succeeds_says_so(bare):
    ended = run(STACKCORPUS, bare, "import", "--lake", "../café/lake", "../café")
    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False)


def test_the_log_and_the_jars_go_to_a_private_folder(bare, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", bare)
    monkeypatch.setattr("tempfile.tempdir", bare["TMPDIR"])
    assert process_log().parent == cached("jars").parent == next((tmp_path / "tmp").iterdir())
    assert process_log().parent.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_build_works_with_accents_in_its_paths_and_leaves_nothing_behind(bare, tmp_path):
    run(STACKCORPUS, bare, "import", "--lake", "../café/lake", "../café")
    ended = run(STACKCORPUS, bare, "build", "--lake", "../café/lake", "--out", "../café/résumé")
    assert ended.returncode == 0, ended.stderr
    assert [thread["title"] for thread in threads_in(tmp_path / "café" / "résumé")] == ["A question"]
    assert not [*(tmp_path / "current").iterdir()]


@pytest.mark.slow
def test_spark_submit_is_told_which_locale_it_needs(bare, tmp_path):
    run(STACKCORPUS, bare, "import", "--lake", "../café/lake", "../café")
    (tmp_path / "settings.toml").write_text('lake = "../café/lake"', "utf-8")
    submit = [SPARK_HOME / "bin" / "spark-submit", "--driver-class-path", ":".join(map(str, session_jars()))]
    env = bare | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    ended = run(submit, env, ROOT / "jobs" / "status.py", "--config", "../settings.toml")
    assert "Set LC_ALL=C.UTF-8 for spark-submit" in ended.stdout
    assert not [*(tmp_path / "current").iterdir()]
