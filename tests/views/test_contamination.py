import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackcorpus.errors import UsageError
from stackcorpus.views import benchmarks
from stackcorpus.views.benchmarks import Benchmark, read_benchmarks
from stackcorpus.views.contamination import BenchmarkIndex
from support.views import PASSAGE, answer, comment, thread

WORDS = PASSAGE.split()
QUOTE = " ".join(WORDS[3:16])
WITH_COMMA = PASSAGE.replace("noon", "noon,").replace("stops", "stops,")
OTHER = "Name the longest river of the southern continent and its source"


@pytest.fixture
def saved(tmp_path):
    def save(name, content, fields=()):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_benchmarks([tmp_path / name], fields)

    return save


def hits(found, body):
    return BenchmarkIndex(found, 13).hits(thread(body=body))


FILES = {
    "lines.txt": (f"{OTHER}\n{PASSAGE}\n", 2),
    "wrapped.md": (f"{OTHER}\n\n" + "\n".join(" ".join(WORDS[at : at + 3]) for at in range(0, 27, 3)), 6),
    "items.JSONL": (f"{json.dumps({'q': OTHER})}\n\n{json.dumps({'id': 1, 'a': [{'t': PASSAGE}]})}\n", 3),
    "misnamed.txt": (json.dumps({"q": PASSAGE.replace(" ", "\n")}), 1),
    "array.json": (json.dumps([{"q": OTHER}, {"q": PASSAGE}], indent=2), 2),
    "quoted.csv": (f'id,question\n1,"{WITH_COMMA}"\n', 2),
    "unquoted.csv": (f"{WITH_COMMA}\n", 1),
    "semicolons.csv": (f"Sample title\n\nid;question\n1;{WITH_COMMA}\n", 4),
    "tabs.tsv": (f"1\t{WITH_COMMA}\tB\n", 1),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_files_as_people_save_them(saved, name, encoding, newline):
    text, line = FILES[name]
    found = saved(name, text.replace("\n", newline).encode(encoding))
    assert [(hit["benchmark"], hit["line"]) for hit in hits(found, QUOTE)] == [(name, line)]


def test_thirteen_words_are_a_hit_and_twelve_are_not(saved):
    found = saved("a.txt", PASSAGE)
    assert hits(found, f"So {QUOTE} then")[0]["words"] == 13
    assert not hits(found, QUOTE.partition(" ")[2])


def test_compressed_and_parquet_files(saved, tmp_path):
    assert hits(saved("test.jsonl.gz", gzip.compress(json.dumps({"q": PASSAGE}).encode())), QUOTE)
    pq.write_table(pa.table({"choices": [[OTHER], [PASSAGE]]}), tmp_path / "test.parquet")
    assert hits(read_benchmarks([tmp_path / "test.parquet"]), QUOTE)[0]["line"] == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", json.dumps({"item": {"Question": [PASSAGE]}, "hint": OTHER})),
        ("a.csv", f"Sample title\nQuestion,hint\n{PASSAGE},{OTHER}"),
    ],
)
def test_only_the_named_fields(saved, name, text):
    found = saved(name, text, ["question"])
    assert hits(found, QUOTE)
    assert not hits(found, OTHER)
    with pytest.raises(UsageError, match="no text of 5 words or more under prompt"):
        saved(name, text, ["prompt"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", "", "would catch nothing"),
        ("blank.jsonl", "\ufeff\r\n\r\n", "would catch nothing"),
        ("short.txt", "Who wrote it?", "would catch nothing"),
        ("header.csv", "id,question\n", "would catch nothing"),
        ("broken.jsonl", '{"q": "a"}\n{"q": oops}\n', "line 2"),
        ("legacy.txt", "café au lait for all five".encode("cp1252"), "Save it as UTF-8"),
        ("wrong.parquet", "text", "cannot read"),
        ("wrong.txt.gz", "not compressed at all", "cannot read"),
    ],
)
def test_a_file_that_would_catch_nothing_is_refused(saved, name, content, message):
    with pytest.raises(UsageError, match=message):
        saved(name, content)


def test_missing_and_huge_files_are_refused(saved, tmp_path, monkeypatch):
    for path in (tmp_path / "missing.txt", tmp_path):
        with pytest.raises(UsageError, match="cannot read"):
            read_benchmarks([path])
    monkeypatch.setattr(benchmarks, "MAX_TEXT_BYTES", 100)
    with pytest.raises(UsageError, match="--benchmark-field"):
        saved("a.txt", PASSAGE)
    monkeypatch.setattr(benchmarks, "MAX_FILE_BYTES", 100)
    with pytest.raises(UsageError, match="larger than"):
        saved("a.txt", PASSAGE)


def test_a_short_text_is_matched_whole_and_a_tiny_one_is_counted(saved):
    found = saved("a.jsonl", json.dumps({"q": OTHER, "a": "The Amazon"}))
    assert hits(found, f"Quiz: {OTHER}?")
    assert not hits(found, OTHER.removesuffix(" source") + " The Amazon")
    assert (found[0].facts["texts"], found[0].facts["too_short"]) == (2, 1)


def test_markdown_case_and_punctuation_hide_nothing(saved):
    body = '> THE **northern** [station](https://example.com/a_(b) "x") at noon,\n> carrying ｆorty “crates” '
    assert hits(saved("a.txt", PASSAGE), body + "of\\_pears — and <kbd>stops</kbd> twice")


def test_text_without_blanks(saved):
    text = "太郎は毎朝七時に家を出て駅まで十五分歩きます"
    assert hits(saved("a.txt", text), f"問題です。{text[2:18]}。")


def test_any_post_counts_and_each_benchmark_is_reported(saved):
    index = BenchmarkIndex(saved("a.txt", PASSAGE) + saved("b.txt", OTHER), 13)
    found = index.hits(thread(title=OTHER, answers=[answer(2, comments=[comment(7, PASSAGE)])]))
    assert [(hit["benchmark"], hit["post"][-11:]) for hit in found] == [
        ("b.txt", "questions/1"),
        ("a.txt", "/comments/7"),
    ]


@settings(max_examples=300, derandomize=True, database=None)
@given(st.text("ab", min_size=5, max_size=40), st.text("ab", max_size=60), st.integers(5, 9))
def test_the_sparse_index_agrees_with_trying_every_ngram(text, body, ngram):
    size = min(ngram, len(text))
    expected = any(text[start : start + size] in body for start in range(len(text) - size + 1))
    index = BenchmarkIndex([Benchmark({"file": "a"}, {" ".join(text): 1})], ngram, counts_stock_text=True)
    assert bool(index.hits(thread(body=" ".join(body)))) == expected


def test_a_misspelt_field_is_refused_beside_a_right_one(tmp_path):
    (path := tmp_path / "test.jsonl").write_text(json.dumps({"question": "word " * 30, "answer": "two"}))
    assert read_benchmarks([path], ["question", "answer"])
    with pytest.raises(UsageError, match="no file has text under anwser"):
        read_benchmarks([path], ["question", "anwser"])


@pytest.mark.parametrize(
    "stock",
    [
        "0, " * 3000,
        "[[0, 1, 1, 0], [1, 0, 0, 1], [1, 1, 0, 1], [0, 0, 1, 0]]",
        str(list(range(1, 40))),
        " ".join("abcdefghijklmnopqrstuvwxyz"),
        "public class Main { public static void main(String[] args) { Scanner sc = new Scanner(System.in);",
    ],
    ids=lambda text: text[:12],
)
def test_stock_text_is_no_hit_but_the_words_around_it_are(saved, stock):
    found = saved("a.txt", f"{OTHER} {stock}")
    assert not hits(found, f"My data: {stock}")
    assert hits(found, f"{OTHER} {stock}")
    assert BenchmarkIndex(found, 13, counts_stock_text=True).hits(thread(body=stock))
