import csv
import gzip
import hashlib
import json
import shutil
from collections import Counter
from itertools import islice

import pytest
import yaml

from stackcorpus.cli import main
from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.release.manifest import count_collections
from stackcorpus.release.shard_files import read_shard
from stackcorpus.stages.export_settings import VerifySettings
from stackcorpus.stages.verify import run_verify
from stackcorpus.storage import Place
from stackcorpus.views import verification
from stackcorpus.views.command import run_views
from stackcorpus.views.records import VIEWS
from stackcorpus.views.rules import RULES
from stackcorpus.views.settings import ViewsSettings
from stackcorpus.views.writing import Written
from support.stored import stored
from support.views import (
    CONSENT,
    PASSAGE,
    SITE,
    answer,
    comment,
    github_token,
    ids_in,
    thread,
    write_release,
    write_tokenizer,
)

_train, _test = ids_in("train"), ids_in("test")
DUPLICATE, CHAINED, ORPHAN, TORN, LINK, KEYED, QUOTING, FILLER = (next(_train) for _ in range(8))
TARGET, ABSENT, ORIGINAL, POSTED = (next(_test) for _ in range(4))
OTHER, META = "askubuntu.com", "meta.superuser.com"
COPY, REASKED, CROSS_POST = islice(ids_in("train", site=OTHER), 3)
PASSAGE_2 = " ".join(f"word{number}" for number in range(40))


def answered(number, body=None, **fields):
    return thread(number, [answer(9001, 9, day="2021-01-01"), answer(9002, 1)], body, **fields)


THREADS = [
    answered(TARGET),
    answered(DUPLICATE, duplicate_of=[TARGET]),
    thread(LINK, duplicate_of=[DUPLICATE], tags=["unwanted"]),
    answered(CHAINED, duplicate_of=[LINK]),
    answered(ORPHAN, duplicate_of=[ABSENT]),
    answered(TORN, duplicate_of=[TARGET, FILLER]),
    answered(ORIGINAL, "Asked more than once."),
    answered(COPY, "Asked more than once.", site=OTHER, day="2020-01-02"),
    answered(CROSS_POST, f"{PASSAGE_2} or so", site=OTHER, day="2020-01-02", title="Another title"),
    answered(POSTED, f"{PASSAGE_2} today"),
    thread(REASKED, [answer(9003)], "Asked more than once.", site=OTHER, day="2020-01-03"),
    answered(KEYED, f"`{github_token()}` fails\u2028here", comments=[comment(1, github_token(1))]),
    thread(QUOTING, [answer(9004, body=f"As in: *{PASSAGE}*")]),
    answered(FILLER),
    answered(1, site=META),
    *(answered(number, f"{number} " * 400) for number in range(1000, 1060)),
]


def options(folder):
    (folder / "quiz.jsonl").write_text(json.dumps({"question": PASSAGE, "answer": "20"}))
    return [
        *("--test-percent=33", "--validation-percent=33", "--comments", "--meta=exclude"),
        *("--exclude-tag=unwanted", "--shard-size=10000", "--compression=gzip"),
        *(f"--decontaminate={folder / 'quiz.jsonl'}", f"--tokenizer={write_tokenizer(folder)}"),
    ]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return write_release(tmp_path_factory.mktemp("views") / "a release", THREADS, per_shard=40)


@pytest.fixture(scope="module")
def views(spark, release):
    main(["views", str(release), "--out", str(release.parent / "views"), *options(release.parent)])
    return release.parent / "views"


@pytest.fixture(scope="module")
def manifest(views):
    return json.loads((views / "manifest.json").read_text())


def records(folder, view, split="*"):
    paths = sorted(folder.glob(f"{view}/{split}/*/*.gz"))
    return [json.loads(line) for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()]


def splits_of(folder, number, site=SITE):
    return {
        (view, split)
        for view in VIEWS
        for split in ("train", "validation", "test")
        for record in records(folder, view, split)
        if record["metadata"]["url"] == f"https://{site}/questions/{number}"
    }


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in files}


@pytest.mark.parametrize("number", [TARGET, DUPLICATE, CHAINED, ORPHAN])
def test_a_duplicate_and_its_target_share_a_split_in_every_view(views, number):
    assert splits_of(views, number) == {(view, "test") for view in VIEWS}


def test_the_oldest_copy_ships_and_no_other_crosses_a_split(views):
    assert splits_of(views, ORIGINAL) == {(view, "test") for view in VIEWS}
    assert not splits_of(views, COPY, OTHER) | splits_of(views, REASKED, OTHER) | splits_of(views, TORN)


def test_a_cross_post_does_not_cross_a_split(views):
    assert splits_of(views, POSTED) == {(view, "test") for view in VIEWS}
    assert not splits_of(views, CROSS_POST, OTHER)


def test_a_duplicate_is_paired_with_its_original_only_if_both_ship(views):
    pairs = [each for each in records(views, "retrieval") if each["metadata"]["pair"] == "duplicate-original"]
    assert [(pair["id"], pair["anchor"], pair["positive"]) for pair in pairs] == [
        (f"{SITE}/{TARGET}/{DUPLICATE}", *(f"How?\n\nBody of question {n}." for n in (DUPLICATE, TARGET)))
    ]


def test_a_planted_benchmark_text_is_caught_and_reported(views, manifest):
    assert not splits_of(views, QUOTING)
    (hit,) = csv.DictReader((views / "contamination.csv").read_text().splitlines())
    assert (hit["post"], hit["benchmark"], hit["line"]) == (f"https://{SITE}/a/9004", "quiz.jsonl", "1")
    assert manifest["benchmarks"][0].items() >= {"threads": 1, "texts": 2, "too_short": 1}.items()


def test_a_planted_key_is_replaced_in_the_views_alone(views, manifest, release):
    for view in VIEWS:
        text = json.dumps(records(views, view))
        assert "`REDACTED_GITHUB_TOKEN` fails" in text
        assert github_token() not in text and github_token(1) not in text
    assert manifest["credentials_replaced"] == {"github-token": 2}
    assert any(github_token() in path.read_text() for path in release.glob("threads/*/*"))


def test_threads_in_are_used_or_dropped_by_reason(views, manifest):
    reasons = ["contaminated", "exact-copy", "near-copy", "meta", "tag", "targets-in-different-splits"]
    dropped = dict.fromkeys([*reasons, "same-question-in-another-split"], 1)
    for view, entry in manifest["ledger"].items():
        used = len({record["metadata"]["url"] for record in records(views, view)})
        assert (entry["input"], entry["shipped"], entry["held_back"]) == (len(THREADS), used, dropped)
        assert used == len(THREADS) - len(dropped)


def test_the_counts_are_those_of_the_files(views, manifest):
    documents = records(views, "pretrain", "test")
    assert manifest["views"]["pretrain"]["splits"]["test"] == {
        "threads": len(documents),
        "records": len(documents),
        "bytes": sum(len(gzip.decompress(path.read_bytes())) for path in views.glob("pretrain/test/*/*")),
        "tokens": sum(len(document["text"].split()) for document in documents),
    }
    assert (
        f"| {manifest['views']['sft']['splits']['train']['tokens']:,} |" in (views / "README.md").read_text()
    )
    assert max(shard["uncompressed_bytes"] for shard in manifest["shards"]) <= 10_000
    assert any("-001." in shard["path"] for shard in manifest["shards"])


def test_the_consent_reaches_the_manifest_and_the_card(views, manifest, release):
    assert manifest["sources"]["consents"] == [CONSENT]
    assert CONSENT["reference"] in (views / "README.md").read_text()
    assert bytes.fromhex(manifest["release"]["manifest_sha256"]) in digests(release).values()
    assert str(release.parent) not in json.dumps(manifest)


def test_a_run_after_a_crash_gives_the_same_bytes(views, release, tmp_path, monkeypatch):
    out = tmp_path / "again"
    arguments = ["views", str(shutil.copytree(release, tmp_path / "moved")), "--out", str(out)]
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("stackcorpus.views.command.views_card", lambda _: 1 / 0)
        main([*arguments, "--shard-size=10000", "--test-percent=100", "--validation-percent=0"])
    assert not out.exists()
    main([*arguments, *options(tmp_path)])
    assert digests(out) == digests(views)


def test_the_card_names_no_empty_view_or_split(spark, tmp_path):
    release = write_release(tmp_path / "release", [thread(1, [answer(2)])], compression="zstd")
    run_views(ViewsSettings(release=release, out=tmp_path / "out", test_percent=0, validation_percent=0))
    configs = yaml.safe_load((tmp_path / "out/README.md").read_text().split("---\n")[1])["configs"]
    assert {config["config_name"]: config["data_files"] for config in configs} == {
        view: [{"split": "train", "path": f"{view}/train/*/*.jsonl"}]
        for view in ("pretrain", "sft", "retrieval")
    }


def test_only_some_views(spark, release, tmp_path, capsys):
    main(
        [
            "views",
            str(release),
            "--out",
            str(tmp_path),
            "--view",
            "preference",
            "sft",
            "--skip-rule=near-copy",
        ]
    )
    main(["verify", str(tmp_path)])
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == {"sft", "preference", "schemas"}
    card = (tmp_path / "README.md").read_text()
    assert "pretrain" not in card and "turned off: near-copy" in card
    assert "the longer one in 0% of the preference pairs" in card


def test_views_of_format_1_still_verify(spark, tmp_path):
    """They hold a wallet seed, an address, a quoted tag and a negative answer, as they were free to."""
    run_verify(VerifySettings(dir=stored("views", tmp_path)))


def test_verify_sees_a_pair_that_rejects_the_chat_answer(spark, tmp_path):
    folder = stored("views", tmp_path)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["settings"]["skip_rule"] = [rule for rule in RULES if rule != "chat-target"]
    faults = verification.check(spark, str(folder), manifest, None)
    assert faults == [f"https://{SITE}/questions/1 has a pair that rejects its chat answer."]


def test_views_without_a_record_are_not_published(spark, release, tmp_path):
    with pytest.raises(StackcorpusError, match=rf"Every thread was dropped \({len(THREADS)} tag\)"):
        run_views(ViewsSettings(release=release, out=tmp_path, tag=["misspelt"]))
    assert not (tmp_path / "manifest.json").exists()


def test_verify_passes(views, capsys):
    run_verify(VerifySettings(dir=views))
    assert "passes" in capsys.readouterr().out


def test_verify_sees_through_hashes_that_were_made_to_match(views, tmp_path):
    out = shutil.copytree(views, tmp_path / "views")
    manifest = json.loads((out / "manifest.json").read_text())
    leaked, doubled = records(out, "sft", "test")[0], records(out, "pretrain", "train")[-1]
    for view, change in (
        ("sft", lambda lines: [*lines, leaked]),
        ("pretrain", lambda lines: [*lines, doubled]),
        ("preference", lambda lines: lines[1:]),
    ):
        shard = next(shard for shard in manifest["shards"] if shard["path"].startswith(f"{view}/train"))
        path = out / shard["path"]
        lines = change([json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()])
        path.write_bytes(gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode()))
        shard |= read_shard(Place(str(out)), shard["path"], VIEWS[view], None).counts()
        shard |= {"bytes": path.stat().st_size, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
    (out / "manifest.json").write_text(
        json.dumps(manifest | {"counts": count_collections(manifest["shards"])})
    )
    with pytest.raises(StackcorpusError) as refusal:
        run_verify(VerifySettings(dir=out))
    assert f"{leaked['metadata']['url']} lies in more than one split" in str(refusal.value)
    assert f"{doubled['metadata']['url']} has a record twice" in str(refusal.value)
    assert "preference holds" in str(refusal.value)
    assert "figures for sft" in str(refusal.value)


def _flip(shard):
    shard.write_bytes(shard.read_bytes().replace(b"Reply", b"Replz"))


def _begin_again(shard):
    (shard.parents[2] / "_unfinished").mkdir()
    (shard.parents[2] / "_unfinished/files.json").write_text("[]")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (_flip, "has changed"),
        (_begin_again, "unfinished"),
        (lambda shard: shard.unlink(), "is missing"),
        (lambda shard: shard.with_name("more.jsonl").write_text("{}"), "not in the manifest"),
        (lambda shard: (shard.parents[2] / "manifest.json").unlink(), "is no release"),
    ],
)
def test_a_harmed_release_is_refused_and_earlier_views_stay(views, release, tmp_path, harm, message):
    harmed, out = shutil.copytree(release, tmp_path / "release"), shutil.copytree(views, tmp_path / "views")
    harm(harmed / f"threads/site={SITE}/part-00000.jsonl")
    with pytest.raises(StackcorpusError, match=message):
        run_views(ViewsSettings(release=harmed, out=out, overwrite=True))
    assert digests(out) == digests(views)


def test_a_release_that_is_replaced_meanwhile_gives_no_views(spark, tmp_path, monkeypatch):
    def replace_it(*_):
        write_release(release, [thread(2)], overwrite=True)
        return Written([], Counter(), [])

    release = write_release(tmp_path / "release", [thread(1)])
    monkeypatch.setattr("stackcorpus.views.command.write_views", replace_it)
    with pytest.raises(StackcorpusError, match="was replaced while"):
        run_views(ViewsSettings(release=release, out=tmp_path / "views"))


def test_wrong_usage(views, release, tmp_path):
    second = shutil.copytree(release, tmp_path / "second")
    for given, message in (
        ({"release": tmp_path / "missing"}, "is not a folder"),
        ({"release": views}, "holds views, not threads"),
        ({"out": release, "overwrite": True}, "would change the release"),
        ({"out": release / "views"}, "would change the release"),
        ({"out": second, "overwrite": True}, "never replace"),
        ({"out": views}, "--overwrite"),
        ({"site": ["serverfault.com"]}, "has no serverfault.com"),
        ({"site": [SITE], "meta": "only"}, "leave no site"),
    ):
        with pytest.raises(UsageError, match=message):
            run_views(ViewsSettings(**{"release": release, "out": tmp_path / "out"} | given))
