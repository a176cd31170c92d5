"""Reads the texts out of the user's benchmark files."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import dropwhile
from pathlib import Path
from typing import Any, TypedDict

import clevercsv
import pyarrow as pa
import pyarrow.parquet as pq

from stackcorpus.errors import UsageError
from stackcorpus.views.settings import SHORTEST_MATCH
from stackcorpus.views.words import words_of

MAX_FILE_BYTES = 256 * 2**20
MAX_TEXT_BYTES = 96 * 2**20  # The texts travel to every task, and Spark Connect carries 128 MB at most.
_COMPRESSIONS = (".gz", ".bz2", ".zst")
_CSV_SAMPLE = 20_000  # Characters from which the separator is detected.

Item = tuple[int, Any]  # A line's or a row's number, and what stands there.


class BenchmarkFacts(TypedDict):
    file: str
    sha256: str
    texts: int
    too_short: int  # Texts that are not searched for.


@dataclass
class Benchmark:
    facts: BenchmarkFacts
    # Each text, as its bare words with the file's line breaks, and the line or row where it starts.
    texts: dict[str, int]
    fields: frozenset[str] = frozenset()  # The names in --benchmark-field under which this file has text.


def read_benchmarks(paths: Sequence[Path], fields: Sequence[str] = ()) -> list[Benchmark]:
    paths = list(dict.fromkeys(path.expanduser().absolute() for path in paths))
    # A file is named by its path below the common folder, which tells one test.jsonl from another.
    top = os.path.commonpath([path.parent for path in paths]) if paths else ""
    found = [_read(path, path.relative_to(top).as_posix(), fields) for path in paths]
    if unknown := set(fields).difference(*(benchmark.fields for benchmark in found)) if found else None:
        raise UsageError(f"--benchmark-field: no file has text under {', '.join(sorted(unknown))}.")
    if sum(len(text.encode()) for benchmark in found for text in benchmark.texts) > MAX_TEXT_BYTES:
        raise UsageError(
            f"--decontaminate: the files hold more than {MAX_TEXT_BYTES >> 20} MB of text. "
            "Give only their test sets, or name the columns with --benchmark-field."
        )
    return found


def _read(path: Path, name: str, fields: Sequence[str]) -> Benchmark:
    try:
        with pa.input_stream(path) as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {MAX_FILE_BYTES >> 20} MB")
        suffix = Path(path.stem if path.suffix in _COMPRESSIONS else path.name).suffix.lower()
        items, passages = _items(content, suffix, fields)
        texts = [(number, words_of(text)) for number, item in items for text in _strings(item, fields)]
    except UnicodeError as error:
        raise UsageError(f"--decontaminate: {path} is not Unicode text. Save it as UTF-8.") from error
    except (OSError, ValueError, RecursionError, csv.Error) as error:
        raise UsageError(f"--decontaminate: cannot read {path}: {error}") from error
    searched = {" ".join(words): number for number, words in texts if len(words) >= SHORTEST_MATCH}
    for number, passage in passages:
        joined = "\n".join(" ".join(words_of(line)) for line in passage.split("\n"))
        if len(joined.split()) >= SHORTEST_MATCH:
            searched.setdefault(joined, number)
    if not searched:
        where = f" under {', '.join(fields)}" if fields else ""
        raise UsageError(
            f"--decontaminate: {path} has no text of {SHORTEST_MATCH} words or more{where}, so it would "
            "catch nothing. Give a file with the benchmark's questions."
        )
    lengths = [len(words) for _, words in texts if words]
    too_short = sum(length < SHORTEST_MATCH for length in lengths)
    digest = sha256(content).hexdigest()
    present = frozenset(field for field in fields if any(any(_strings(item, [field])) for _, item in items))
    return Benchmark(
        {"file": name, "sha256": digest, "texts": len(lengths), "too_short": too_short}, searched, present
    )


def _items(content: bytes, suffix: str, fields: Sequence[str]) -> tuple[list[Item], Iterable[Item]]:
    """The file's items, and its passages that run over several lines or cells."""
    if suffix == ".parquet":
        return list(enumerate(pq.read_table(pa.BufferReader(content)).to_pylist(), 1)), ()
    text = re.sub(r"\r*\n|\r", "\n", content.decode(json.detect_encoding(content)))
    if suffix in (".csv", ".tsv"):
        csv.field_size_limit(MAX_FILE_BYTES)
        dialect = clevercsv.Detector().detect(text[:_CSV_SAMPLE], delimiters=["\t", ";", ","])
        separator = (dialect and dialect.delimiter) or ","
        rows = list(enumerate(csv.reader(io.StringIO(text), delimiter=separator), 1))
        if fields:
            return _below_header(rows, fields), ()
        # Each row is searched for whole too, in case a comma in its text was not quoted.
        return rows, [(number, " ".join(row).replace("\n", " ")) for number, row in rows]
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json_values(text), ()
    return list(enumerate(text.split("\n"), 1)), _passages(text)


def _passages(text: str) -> Iterator[Item]:
    number = 1
    for passage in text.split("\n\n"):
        if "\n" in passage.strip():
            yield number, passage
        number += passage.count("\n") + 2


def _json_values(text: str) -> list[Item]:
    """One value a line, or spread over lines. A file that is one array gives its elements."""
    decoder, filled = json.JSONDecoder(strict=False), re.compile(r"[^\s\ufeff]")
    items, number, counted, end = [], 1, 0, 0
    while start := filled.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        number += text.count("\n", counted, start.start())
        counted = start.start()
        items.append((number, value))
    return list(enumerate(value, 1)) if len(items) == 1 and isinstance(value, list) else items


def _below_header(rows: list[Item], fields: Sequence[str]) -> list[Item]:
    below = dropwhile(lambda row: not any(_is_among(cell, fields) for cell in row[1]), rows)
    _, header = next(below, (0, []))
    return [(number, dict(zip(header, row, strict=False))) for number, row in below]


def _is_among(key: str, fields: Sequence[str]) -> bool:
    return any(key.strip().casefold() == field.casefold() for field in fields)


def _strings(value: Any, fields: Sequence[str], wanted: bool = True) -> Iterator[str]:
    """Every string at any depth; with `fields`, those inside an object only below one of these keys."""
    if isinstance(value, str) and wanted:
        yield value
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _strings(inner, fields, wanted)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if not fields or _is_among(key, fields):
                yield from _strings(inner, ())
            else:
                yield from _strings(inner, fields, wanted=False)
