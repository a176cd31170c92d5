"""The job models of `databricks-bundles` are generated from the bundle's published schema."""

import re
import subprocess
from importlib.metadata import entry_points
from pathlib import Path

import pytest
import yaml
from databricks.bundles.jobs import Job

from stackcorpus.cli.options import read_settings

ROOT = Path(__file__).parents[2]
BUNDLE = yaml.safe_load((ROOT / "databricks.yml").read_text())
JOBS_FILE = ROOT / BUNDLE["include"][0]
JOBS = yaml.safe_load(JOBS_FILE.read_text())["resources"]["jobs"]
WHEEL_TASKS = [task for job in JOBS.values() for task in job["tasks"] if "python_wheel_task" in task]
AFTER_BUILD = {"verify": "build", "clean": "verify", "was_delivered": "verify", "diff": "was_delivered"}


@pytest.mark.parametrize(
    ("name", "waits_for"),
    [
        ("from_dumps", {"build": "import", **AFTER_BUILD}),
        ("from_crawl", {"build": "fetch", **AFTER_BUILD}),
        ("download", {"from_dumps": "download"}),
    ],
)
def test_each_job_fits_the_published_models(name, waits_for):
    job = Job.from_dict(JOBS[name])
    assert {task.task_key: task.depends_on[0].task_key for task in job.tasks[1:]} == waits_for
    assert job.schedule.pause_status.value == "PAUSED"
    with pytest.raises(ValueError, match="Unexpected field"):
        Job.from_dict(JOBS[name] | {"tasks": [JOBS[name]["tasks"][0] | {"wheel": 1}]})


@pytest.mark.parametrize("task", WHEEL_TASKS, ids=lambda task: task["task_key"])
def test_each_task_is_a_valid_command(task, tmp_path):
    for name in ("crawl.toml", "download.toml"):
        (tmp_path / name).write_text('site = "superuser.com"')
    values = {name: variable.get("default") for name, variable in BUNDLE["variables"].items()}
    values |= {"lake": "main.corpus", "volume": str(tmp_path)}
    wheel = task["python_wheel_task"]
    command, *options = (re.sub(r"\$\{var\.(\w+)}", lambda m: values[m[1]], p) for p in wheel["parameters"])
    settings = read_settings(command, options)
    assert command == task["task_key"]
    assert getattr(settings, "lake", "main.corpus") == "main.corpus"
    assert wheel["entry_point"] in entry_points(group="console_scripts").names


def test_every_variable_is_declared_and_used():
    assert set(re.findall(r"\$\{var\.(\w+)}", JOBS_FILE.read_text())) == BUNDLE["variables"].keys()


def test_a_redeploy_builds_and_installs_the_new_code():
    (artifact,) = BUNDLE["artifacts"].values()
    assert artifact["dynamic_version"] is True
    recipe = subprocess.run(
        [*artifact["build"].split(), "--dry-run"], cwd=ROOT, capture_output=True, text=True
    )
    assert "conf/package.py dist --cluster-wheel" in recipe.stdout
    installed = {
        (JOBS_FILE.parent / path).resolve() for path in re.findall(r"\S+\.whl", JOBS_FILE.read_text())
    }
    assert installed == {ROOT.resolve() / file["source"] for file in artifact["files"]}
