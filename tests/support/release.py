import contextlib
import io
from pathlib import Path
from types import SimpleNamespace

import pytest

from stackcorpus import tables
from stackcorpus.lake import Lake
from stackcorpus.stages.export_settings import ExportSettings
from support.threads import OTHER_SITE, SITE, frame, lost_row, partial_row, row, thread

AWKWARD = 'a\x85b\u2028c\u2029d \\\u2028 "quoted" \x00 \x1f\r\n😀 日本語'


@pytest.fixture(scope="session")
def release(spark, tmp_path_factory):
    """One small lake, and its release in several shards with Parquet. Tests change only copies."""
    from stackcorpus.stages.publish import publish_threads

    folder = tmp_path_factory.mktemp("release") / "a folder"
    records = [thread(n, OTHER_SITE) for n in range(1, 4)]
    # Ids far apart, with fields that are null in one shard and set in another.
    records += [thread(n**4, SITE, AWKWARD) for n in range(1, 25)]
    records[-1] |= {"is_closed": True, "closed_date": "2013-01-01T00:00:00Z", "duplicate_of": [10]}
    left_out = [partial_row(5), lost_row(6), lost_row(7, SITE, "questions", "held_back", "forgotten")]
    lake = Lake(spark, str(folder / "lake"))
    lake.overwrite(tables.THREADS, frame(spark, [*map(row, reversed(records)), *left_out]))
    settings = ExportSettings(
        lake=lake.location,
        out=folder / "out",
        shard_size="20KB",
        parquet=True,
        spark={"spark.hadoop.fs.s3a.secret.key": "a-sample-secret"},
    )
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        manifest = publish_threads(lake, settings, extra_files=lambda so_far: {"review.html": b"<p>"})
    return SimpleNamespace(
        lake=lake,
        settings=settings,
        out=Path(settings.out),
        records=records,
        manifest=manifest,
        printed=printed.getvalue(),
    )
