"""Each task reads shards of the release, and writes their records for every view and split as it goes."""

import csv
import io
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter

import orjson
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.model.arrow_rows import Row
from stackcorpus.release.folder import Draft
from stackcorpus.release.manifest import Shard, site_of_shard
from stackcorpus.release.shard_writer import ShardSeries, ShardWriter
from stackcorpus.release.sharding import task_numbers
from stackcorpus.spark.boundary import frame_of, map_rows
from stackcorpus.storage import Place
from stackcorpus.views.benchmarks import Benchmark
from stackcorpus.views.contamination import BenchmarkIndex, Hit
from stackcorpus.views.maker import Maker, Tally
from stackcorpus.views.records import VIEWS
from stackcorpus.views.settings import ViewsSettings
from stackcorpus.views.source import threads_in
from stackcorpus.views.splits import own_split
from stackcorpus.views.tokens import TokenCounter

_TASKS = pa.schema([("path", pa.string()), ("task", pa.int64())])
_RESULTS = pa.schema([("result", pa.string())])


@dataclass
class Written:
    shards: list[Shard]
    tally: Tally
    hit_lists: list[Place]  # Scratch files, which go when the views are published.

    def hits_as_csv(self) -> Iterator[bytes]:
        yield (",".join(Hit.__annotations__) + "\n").encode()
        yield from (part.read() for part in self.hit_lists)


@dataclass
class Job:
    settings: ViewsSettings
    writer: ShardWriter
    benchmarks: Sequence[Benchmark]
    tokenizer: str | None


def write_views(job: Job, sources: Sequence[Shard], placements: DataFrame) -> Written:
    draft = job.writer.draft
    by_path = {source["path"]: source for source in sources}
    tasks = task_numbers(source["uncompressed_bytes"] for source in sources)
    assigned = ({"path": path, "task": task} for path, task in zip(by_path, tasks, strict=True))
    plan = frame_of(placements.sparkSession, assigned, _TASKS)
    # The plan's rows are added so that a shard without any placement still reaches its task.
    rows = placements.join(F.broadcast(plan), "path", "inner").unionByName(plan, allowMissingColumns=True)
    ordered = rows.repartition(4 * tasks[-1] + 1, "task").sortWithinPartitions("path")

    def write(rows: Iterator[Row]) -> Iterator[Row]:
        tools = None
        for path, its_rows in groupby(rows, itemgetter("path")):
            tools = tools or _tools(job)
            maker = Maker(job.settings, *tools)
            shards = _write_source(job, maker, by_path[path], its_rows)
            result = path, shards, list(maker.tally.items()), _leave_hits(draft, maker.hits)
            yield {"result": json.dumps(result)}

    written = Written([], Counter(), [])
    results = (json.loads(row.result) for row in map_rows(ordered, write, _RESULTS).collect())
    for _, shards, counts, hit_list in sorted(results, key=itemgetter(0)):
        written.shards += shards
        written.tally.update({tuple(key): count for key, count in counts})
        written.hit_lists += [draft.root / hit_list] if hit_list else []
    written.shards.sort(key=itemgetter("path"))
    return written


def _tools(job: Job) -> tuple[BenchmarkIndex, TokenCounter | None]:
    tokens = TokenCounter(job.tokenizer) if job.tokenizer else None
    return BenchmarkIndex(job.benchmarks, job.settings.ngram, "stock-text" not in job.settings.rules), tokens


def _stem(source: Shard, view: str, split: str, piece: int) -> str:
    part = source["path"].rpartition("/")[2].partition(".")[0]
    return f"{view}/{split}/site={site_of_shard(source['path'])}/{part}-{piece:03d}"


def _write_source(job: Job, maker: Maker, source: Shard, placements: Iterable[Row]) -> list[Shard]:
    places: dict[int, str] = {}
    duplicates: dict[int, list[bytes]] = defaultdict(list)
    for row in placements:
        if row["duplicate"]:
            duplicates[row["question_id"]].append(row["duplicate"])
        else:
            places[row["question_id"]] = row["place"]
    with ExitStack() as files:
        series: dict[tuple[str, str], ShardSeries] = {}
        for thread in threads_in(Place(job.settings.release), source):
            number = thread["question_id"]
            place = places.get(number) or own_split(thread["site"], number, job.settings)
            its_duplicates = sorted(
                map(orjson.loads, duplicates.get(number, ())), key=itemgetter("question_id")
            )
            for view, record in maker.records(thread, place, its_duplicates):
                if (view, place) not in series:
                    opened = job.writer.open(VIEWS[view], partial(_stem, source, view, place))
                    series[view, place] = files.enter_context(opened)
                series[view, place].add(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    return [shard for each in series.values() for shard in each.shards]


def _leave_hits(draft: Draft, hits: Sequence[Hit]) -> str | None:
    if not hits:
        return None
    text = io.StringIO()
    csv.DictWriter(text, list(Hit.__annotations__), lineterminator="\n").writerows(hits)
    return draft.leave_scratch(text.getvalue().encode())
