import hashlib
import json
import random
import re
import shutil
from copy import deepcopy

import py7zr
import pytest

from support.commands import stackcorpus
from support.deliveries import by_link, links, records, removed_links, updated, without_counters
from support.stored import stored
from support.threads import OTHER_SITE, SITE, thread
from support.views import write_release


def with_answers(record, answers):
    totals = dict.fromkeys(("answer_count", "answers_total", "answers_included"), len(answers))
    answers = [answer | {"is_accepted": False} for answer in answers]
    return record | totals | {"answers": answers, "accepted_answer_id": None, "is_answered": bool(answers)}


def without_comments(post):
    return post | {"comments": [], "comments_total": 0, "comments_included": 0}


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.fixture(scope="module")
def quarter(spark, tmp_path_factory):
    """Every view count changed. 2 is edited, 3 deleted, 4 merged into 5, 6 lost an answer, and 9 is new."""
    folder = tmp_path_factory.mktemp("diff")
    old = {number: thread(number) for number in range(1, 8)}
    new = {number: each | {"view_count": 99} for number, each in old.items() if number not in (3, 4)}
    new[2]["body_markdown"] = "Edited."
    new[5] = with_answers(new[5], [*new[5]["answers"], without_comments(old[4]["answers"][0])])
    new[6] = with_answers(new[6], new[6]["answers"][:1])
    new[9] = thread(9, OTHER_SITE)
    write_release(folder / "old", list(old.values()), per_shard=2)
    write_release(folder / "new", list(new.values()), per_shard=3, format="parquet")
    printed = stackcorpus("diff", folder / "old", folder / "new", "--out", folder / "delivery")
    (folder / "printed").write_text(printed)
    return folder


def test_the_summary_counts_by_site_and_by_kind(quarter):
    printed = (quarter / "printed").read_text()
    assert re.search(rf"{SITE} +0 +3 +2 +2\n", printed) and re.search(rf"{OTHER_SITE} +1 +0 +0 +0\n", printed)
    assert "1 answer-added, 1 answer-removed, 1 comment-removed" in printed.replace("2 accepted-answer, ", "")
    assert "snapshot date: 2 threads" in printed
    assert "No longer there: 2 threads, 4 answers, 7 comments." in printed
    table = printed[printed.index("Threads ") : printed.index("Delivered")]
    assert table in stackcorpus("diff", quarter / "old", quarter / "new")


def test_a_removal_has_links_alone_and_spares_an_answer_that_moved(quarter):
    def removal(kind, link, question_id, *includes):
        link, *includes = (
            f"https://{SITE}/{path.replace('c/', 'posts/comments/')}" for path in (link, *includes)
        )
        return {"kind": kind, "link": link, "site": SITE, "question_id": question_id, "includes": includes}

    assert list(records(quarter / "delivery", "removed.jsonl")) == [
        removal("thread", "questions/30", 30, "c/30", "a/31", "c/31", "a/32", "c/32"),
        removal("thread", "questions/40", 40, "c/40", "c/41", "a/42", "c/42"),
        removal("answer", "a/62", 60, "c/62"),
    ]


def test_the_delivery_names_both_releases_and_verifies(quarter):
    manifest = manifest_of(quarter / "delivery")
    for name in ("old", "new"):
        digest = hashlib.sha256((quarter / name / "manifest.json").read_bytes()).hexdigest()
        assert manifest[name]["manifest_sha256"] == digest
        assert digest in (quarter / "delivery" / "README.md").read_text()
    assert str(quarter) not in json.dumps(manifest)
    assert [each["question_id"] for each in records(quarter / "delivery")] == [90, 20, 50, 60]
    assert "4 records" in stackcorpus("verify", quarter / "delivery")


def test_verify_sees_through_a_forged_list_of_removals(quarter, tmp_path):
    out = shutil.copytree(quarter / "delivery", tmp_path / "out")
    first, _, last = (out / "removed.jsonl").read_bytes().splitlines(keepends=True)
    (out / "removed.jsonl").write_bytes(forged := first + last.replace(b"a/62", b"a/61"))
    assert "removed.jsonl has" in stackcorpus("verify", out, status=1)
    manifest = manifest_of(out)
    manifest["files"][-1] |= {"bytes": len(forged), "sha256": hashlib.sha256(forged).hexdigest()}
    manifest["old"]["threads"] += 1
    (out / "manifest.json").write_text(json.dumps(manifest))
    refusal = stackcorpus("verify", out, status=1)
    assert "a/61 is both delivered and removed" in refusal
    assert "does not hold the removals" in refusal
    assert "do not lead from the old release" in refusal


def test_wrong_usage_changes_nothing(quarter, tmp_path):
    old, new, other = quarter / "old", quarter / "new", shutil.copytree(quarter / "old", tmp_path / "other")
    for arguments, message in (
        ((old, tmp_path / "missing"), "is not a folder"),
        ((old, quarter / "delivery"), "not threads"),
        ((old, new, "--out", new, "--overwrite"), "would change the release"),
        ((old, new, "--out", old / "delivery"), "would change the release"),
        ((old, new, "--out", other, "--overwrite"), "never replaces"),
        ((old, new, "--out", quarter / "delivery"), "--overwrite"),
    ):
        assert message in stackcorpus("diff", *arguments, status=2)
    shard = next(other.glob("threads/*/*"))
    shard.write_bytes(shard.read_bytes().replace(b"A title", b"A tittl"))
    assert "has changed" in stackcorpus("diff", other, new, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()


def test_a_release_of_format_1_against_itself_gives_an_empty_delivery(spark, tmp_path):
    release = stored("release", tmp_path)
    assert "0 threads and 0 removals" in stackcorpus("diff", release, release, "--out", tmp_path / "out")
    assert (tmp_path / "out" / "new-release.md").read_text() == (release / "README.md").read_text()
    assert "0 records" in stackcorpus("verify", tmp_path / "out")


def a_quarter_later(threads, chance):
    later, loose = [], []
    for each in deepcopy(threads):
        post = chance.choice([each, *each["answers"]])
        match chance.randrange(12):
            case 0:
                loose += each["answers"][:1]
                continue
            case 1:
                post["body_markdown"] += "\u2028Edited."
            case 2:
                post["comments"] = []
            case 3:
                each["answers"] = each["answers"][1:]
            case 4 if loose and f"//{each['site']}/" in loose[-1]["link"]:
                each["answers"].append(loose.pop())
            case 5:
                post["score"] += 1
                each["answers"].reverse()
            case 6:
                post["comments"][0]["owner"]["reputation"] += 1
            case 7:
                post["attribution"]["name"] = None
            case 8:
                each |= {"view_count": 77, "snapshot_date": "2025-01-01T00:00:00Z"}
        later.append(each)
    return later


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 12))])
def test_the_old_release_and_the_delivery_make_the_new_one(spark, tmp_path, seed):
    chance = random.Random(seed)
    pool = [thread(n, site) for site in (SITE, OTHER_SITE, "askubuntu.com") for n in range(1, 60)]
    old = [each for each in pool if chance.random() < 0.9]
    new = [each for each in a_quarter_later(pool, chance) if each["site"] != "askubuntu.com" or seed % 2]
    write_release(tmp_path / "old", old, per_shard=chance.choice([3, 10, 100]))
    write_release(tmp_path / "new", new, per_shard=chance.choice([4, 10]), compression="zstd")
    before = by_link(old)
    for options, seen in ((["--counters"], deepcopy), ([], without_counters)):
        out = tmp_path / "delivery"
        stackcorpus(
            "diff",
            tmp_path / "old",
            tmp_path / "new",
            "--out",
            out,
            "--overwrite",
            "--shard-size=10KB",
            *options,
        )
        assert seen(by_link(updated(tmp_path / "old", out))) == seen(by_link(new))
        assert all(seen(each) != seen(before.get(each["link"])) for each in records(out))
        assert removed_links(out) == sorted(links(old) - links(new))


@pytest.mark.slow
def test_a_real_dump_and_an_edited_newer_copy(spark, real_data, tmp_path):
    site = "iota.stackexchange.com"
    with py7zr.SevenZipFile(real_data / "dumps" / f"{site}.7z") as archive:
        archive.extractall(tmp_path / "dumps" / site)

    def build(name):
        stackcorpus("import", "--lake", tmp_path / f"{name}-lake", tmp_path / "dumps" / site)
        stackcorpus("build", "--lake", tmp_path / f"{name}-lake", "--out", tmp_path / name)
        return tmp_path / name

    old = build("old")
    edited, deleted = [each for each in records(old) if each["answers"] and each["comments"]][:2]
    posts = tmp_path / "dumps" / site / "Posts.xml"
    text = re.sub(r'ViewCount="(\d+)"', lambda found: f'ViewCount="{int(found[1]) + 7}"', posts.read_text())
    text = re.sub(rf'(<row Id="{edited["question_id"]}" .*? Body=")', r"\1&lt;p&gt;Edited.&lt;/p&gt;", text)
    posts.write_text(re.sub(rf'<row .*?\b(Id|ParentId)="{deleted["question_id"]}".*\n', "", text))
    new = build("new")

    print(stackcorpus("diff", old, new, "--out", out := tmp_path / "delivery"))
    assert [each["link"] for each in records(out)] == [edited["link"]]
    assert [each["link"] for each in records(out, "removed.jsonl")] == [deleted["link"]]
    assert removed_links(out) == sorted(links([deleted]))
    assert without_counters(by_link(updated(old, out))) == without_counters(by_link(records(new)))
    stackcorpus("verify", out)
    stackcorpus("diff", old, new, "--out", out, "--overwrite", "--counters")
    assert by_link(updated(old, out)) == by_link(records(new))
