"""Gives every body its Markdown, and checks that nothing was lost."""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from stackcorpus.markdown import Conversion, convert_body
from stackcorpus.spark.boundary import Mapped
from stackcorpus.stages.settings import ConversionSettings
from stackcorpus.tables import POST_SCHEMA, POSTS

_RESULTS = {"body_markdown": "markdown", "conversion_fault": "fault", "round_trip_ok": "round_trip_ok"}
CONVERTED_SCHEMA = pa.schema([*POST_SCHEMA, *map(POSTS.schema.field, _RESULTS)])
_UNCONVERTED = Conversion(None)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Converter:
    math_sites: tuple[str, ...]
    sample: float  # The share of posts to render back.
    seed: int

    @classmethod
    def of(cls, settings: ConversionSettings, smallest_sample: float = 0) -> "Converter":
        return cls(
            settings.math_sites, max(settings.fidelity_sample, smallest_sample), settings.fidelity_seed
        )

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """The other columns pass through without becoming Python objects."""
        is_typed = pc.and_(pc.equal(batch["kind"], "comment"), pc.equal(batch["source"], "dump"))
        columns = (
            batch["problem"],
            batch["body"],
            batch["site"],
            batch["post_id"],
            batch["erasure"],
            is_typed,
        )
        rows = zip(*(column.to_pylist() for column in columns), self._is_drawn(batch), strict=True)
        results = [
            _UNCONVERTED
            if problem
            else Conversion(body)
            if erasure in ("mentions", "post")
            else convert_body(
                body or "",
                site,
                is_typed_comment=typed,
                round_trip=drawn,
                math_sites=self.math_sites,
                post_id=post_id,
            )
            for problem, body, site, post_id, erasure, typed, drawn in rows
        ]
        for column, attribute in _RESULTS.items():
            field = CONVERTED_SCHEMA.field(column)
            batch = batch.append_column(
                field, pa.array(list(map(attrgetter(attribute), results)), field.type)
            )
        return batch

    def _is_drawn(self, batch: pa.RecordBatch) -> list[bool]:
        """By a hash of the post's ids, so that the sample does not depend on the order or the batches."""
        names = pc.dictionary_encode(batch["site"].fill_null(""))
        seeds = [crc32(f"{self.seed} {site}".encode()) for site in names.dictionary.to_pylist()]
        draws = np.array(seeds, np.uint64)[names.indices.to_numpy()]
        for name in ("post_id", "comment_id"):
            draws = (draws ^ batch[name].fill_null(0).to_numpy().view(np.uint64)) * _MIXER
            draws = (draws ^ draws >> 32) * _MIXER
        is_drawn: list[bool] = (draws >> 32 < self.sample * 2**32).tolist()
        return is_drawn


def convert(posts: DataFrame, converter: Converter | None = None) -> DataFrame:
    return converting(posts, converter or Converter.of(ConversionSettings())).frame()


def converting(posts: DataFrame, converter: Converter) -> Mapped:
    return Mapped(posts.select(*POST_SCHEMA.names), partial(map, converter), CONVERTED_SCHEMA)
