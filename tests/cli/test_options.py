import re
import subprocess
import sys
from pathlib import Path

import pytest

from stackcorpus.cli import main
from stackcorpus.cli.commands import COMMANDS, settings_class
from stackcorpus.cli.options import read_settings
from stackcorpus.errors import UsageError
from stackcorpus.settings import COMMAND_LINE_ONLY, POSITIONAL
from stackcorpus.storage import Place

ROOT = Path(__file__).parents[2]
BUILD = ["--lake", "L", "--out", "R"]


def test_options_beat_variables_and_variables_beat_the_file(tmp_path, monkeypatch):
    config = tmp_path / "settings.toml"
    config.write_text(
        'lake = "/a"\nout = "/a"\nfidelity-seed = 3\nconcurrency = 2\n[spark]\nspark.a.b = true\n'
    )
    monkeypatch.setenv("STACKCORPUS_LAKE", "/b")
    monkeypatch.setenv("STACKCORPUS_OUT", "/b")
    settings = read_settings("build", ["--config", str(config), "--out", "/c", "--spark", "spark.c=1,2"])
    assert (settings.fidelity_seed, settings.lake, settings.out) == (3, "/b", "/c")
    assert settings.spark == {"spark.a.b": "true", "spark.c": "1,2"}


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("biuld", {}, "There is no command 'biuld'"),
        ("verify", {"step": print}, "Only `build` and `export`"),
        ("build", {"lake": "L", "out": "R", "sites": []}, "--sites is no option of this command"),
        ("import", {"lake": "L", "paths": "a.7z"}, "--paths must be a list"),
    ],
)
def test_a_wrong_call_from_python_is_named(command, options, cause):
    import stackcorpus

    with pytest.raises(stackcorpus.StackcorpusError, match=cause):
        stackcorpus.run(command, **options)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (config := tmp_path / "my settings.toml").write_bytes(b'\xef\xbb\xbfsite = "superuser.com"\r\n')
    assert list(read_settings("build", [*BUILD, "--config", str(config)]).site) == ["superuser.com"]


def test_sites_may_be_typed_as_addresses(monkeypatch):
    monkeypatch.setenv("STACKCORPUS_SITE", "https://SuperUser.com/, www.askubuntu.com")
    assert list(read_settings("build", BUILD).site) == ["superuser.com", "askubuntu.com"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("main.corpus", "main.corpus"),
        ("./main.corpus", "{cwd}/main.corpus"),
        ("dbfs:/Volumes/c/s/v/lake", "/Volumes/c/s/v/lake"),
        ("s3a://b/lake/", "s3a://b/lake"),
    ],
)
def test_a_lake_is_a_folder_a_uri_or_a_schema(typed, meant):
    assert read_settings("status", ["--lake", typed]).lake == meant.format(cwd=Path.cwd())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["bild"], "'bild' is not one of"),
        (["build", *BUILD, "--overwrit"], "--overwrite"),
        (["build", "--lake", "L", "--out", "--overwrite"], "'--out': it is missing"),
        (["import", "--lake", "L"], "PATHS is required"),
        (["views", "--tag", "python", "--out", "v"], "RELEASE is required"),
        (["build", *BUILD, "--compression", "rar"], "--compression must be 'none', 'gzip' or 'zstd'"),
        (["build", *BUILD, "--shard-size", "big"], "--shard-size must be a size, such as 128MB"),
        (["build", *BUILD, "--fidelity-seed", "x"], "--fidelity-seed must be a whole number"),
        (["build", "--lake", "L"], "--out is required"),
        (["build", *BUILD, "--site", "example.com"], "no Stack Exchange site"),
        (["build", *BUILD, "--fidelity-sample", "2"], "--fidelity-sample must be at most 1."),
        (["build", *BUILD, "--spark", "memory"], "KEY=VALUE"),
        (["build", *BUILD], "there is no lake at"),
        (["build", *BUILD, "--config", "missing.toml"], "cannot read missing.toml"),
        (["build", *BUILD, "--config", "typo.toml"], "no command knows: include_partials"),
        (["status", "--lake", "./typo.toml"], "is a file"),
        (["forget", "--lake", "L", "https://superuser.com/help"], "not the address of a question"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(arguments, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("typo.toml").write_text("include_partials = true")
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    message = capsys.readouterr().err
    assert (stopped.value.code, message.count("\n")) == (2, 1)
    assert cause in message


def test_help_and_the_plain_functions_load_no_spark():
    program = f"""
import contextlib, sys, stackcorpus
from stackcorpus.cli import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
assert stackcorpus.to_markdown("<b>a</b>") == "**a**" and stackcorpus.parse_page
print(sorted({{"pyspark", "pyarrow", "pandas", "great_expectations"}} & sys.modules.keys()))
"""
    output = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert output.count("Usage: stackcorpus") == len(COMMANDS)
    assert output.splitlines()[-1] == "[]"


@pytest.mark.parametrize(
    "typed",
    [
        "--tag python java release --out v --site superuser.com askubuntu.com",
        "--site superuser.com askubuntu.com --tag python --tag java release --out v",
        "--tag python java --out=v --site superuser.com askubuntu.com release",
        "--tag python java --site superuser.com askubuntu.com --spark a=b c=d release --out v",
        "release --tag python java --out v --site superuser.com askubuntu.com",
        "--out v --site superuser.com askubuntu.com --tag python java -- release",
    ],
)
def test_a_list_does_not_swallow_the_release(typed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("release").mkdir()
    settings = read_settings("views", typed.split())
    assert (settings.release, settings.tag) == (str(tmp_path / "release"), ("python", "java"))
    assert settings.site == ("superuser.com", "askubuntu.com")


def test_a_volume_may_be_written_as_databricks_shows_it():
    settings = read_settings(
        "views", ["dbfs:/Volumes/r", "--out=dbfs:///Volumes/v/", "--decontaminate", "dbfs:/Volumes/b"]
    )
    assert (settings.release, settings.out, settings.decontaminate) == (
        "/Volumes/r",
        "/Volumes/v",
        (Path("/Volumes/b"),),
    )
    assert type(settings)(release="dbfs:/Volumes/r", out="/v").release == "/Volumes/r"
    assert (Place("dbfs:/Volumes/r") / "a b").resolve()[1] == "/Volumes/r/a b"


def test_spark_properties_add_up_and_do_not_swallow_paths(monkeypatch):
    monkeypatch.setenv("STACKCORPUS_SPARK", "a=1 b=1")
    settings = read_settings("import", ["--lake", "/l", "/one", "--spark", "b=2", "/two", "/site=three"])
    assert (settings.spark, list(settings.paths)) == ({"a": "1", "b": "2"}, ["/one", "/two", "/site=three"])


def test_only_what_was_given_counts_as_set(tmp_path, monkeypatch):
    (config := tmp_path / "settings.toml").write_text("math_sites = []\nparquet = true")
    monkeypatch.setenv("STACKCORPUS_OVERWRITE", "true\r")
    settings = read_settings("build", [*BUILD, "--config", str(config), "--no-parquet", "--min-score", "-5"])
    given = {"math_sites": (), "parquet": False, "overwrite": True, "min_score": -5}
    assert settings.model_dump(exclude_unset=True, exclude={"lake", "out"}) == given


PYDANTIC = re.compile(r"should|Value error|Field required|Input |nable to|pydantic")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_wrong_value_gets_the_words_of_pydantic(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for key in settings_class(command).model_fields:
        for value in ('"?"', '""', "-1", "1.5", "nan", "1e30", "true", "[]", "[1]", "{a = 1}", "2020-01-01"):
            Path("settings.toml").write_text(f"{key} = {value}")
            try:
                read_settings(command, ["--config", "settings.toml"])
            except UsageError as error:
                assert not PYDANTIC.search(str(error)) and "\n" not in str(error), (key, value)


@pytest.mark.parametrize("name", ["laptop", "cluster"])
@pytest.mark.parametrize("command", COMMANDS)
def test_each_example_file_works_with_every_command(command, name):
    """Only what no shared file can say is typed."""
    typed = ["https://superuser.com/q/1"] if command == "forget" else []
    for key, field in settings_class(command).model_fields.items():
        if field.is_required() and POSITIONAL in field.metadata:
            typed.append(f"/{key}")
        elif field.is_required() and COMMAND_LINE_ONLY in field.metadata:
            typed += [f"--{key}", "superuser.com" if key == "site" else f"/{key}"]
    settings = read_settings(command, [*typed, "--config", str(ROOT / "conf" / f"{name}.toml")])
    assert getattr(settings, "lake", "lake").endswith("lake")
    # The file's `out` is the release, and its `site` is the crawl's.
    writes_the_release = command in ("build", "export")
    assert getattr(settings, "out", "").endswith("/stackcorpus/release") == writes_the_release
    assert command != "import" or settings.site is None


def test_only_a_choice_made_for_import_names_a_dump(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKCORPUS_SITE", "superuser.com")
    config = tmp_path / "settings.toml"
    for text, site in (("", None), ('[import]\nsite = "askubuntu.com"', "askubuntu.com")):
        config.write_text(f'lake = "/l"\nsite = "superuser.com"\n{text}')
        assert read_settings("import", ["/dump", "--config", str(config)]).site == site


def test_every_command_that_uses_spark_has_a_job():
    assert {job.stem for job in (ROOT / "jobs").glob("*.py")} == COMMANDS.keys() - {"demo", "plan"}
