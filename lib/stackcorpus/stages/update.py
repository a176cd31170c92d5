"""Brings `posts` up to date in one commit, redoing only the batches that are new or stale."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.archives.dump_posts import dump_posts, dump_sizes
from stackcorpus.lake import Lake, sql_text
from stackcorpus.lake.locking import holding
from stackcorpus.progress import counted, step
from stackcorpus.spark.boundary import Mapped
from stackcorpus.stages.conversion_settings import chosen_settings, remember, settings_digest
from stackcorpus.stages.convert import Converter, converting
from stackcorpus.stages.fingerprints import CONVERTER, DUMP_READER, PARSER, version_of
from stackcorpus.stages.matching import renew_requests
from stackcorpus.stages.parse import holds_posts, parsing
from stackcorpus.stages.settings import ConversionSettings
from stackcorpus.tables import POST_SCHEMA, POSTS, RAW_DUMPS, RAW_PAGES

# A draw that expects this many falls below 1,000 less than once in a billion runs.
_SMALLEST_EXPECTED_SAMPLE = 1250


class Stored(NamedTuple):
    parser_version: str
    converter_version: str | None
    rows: int


@dataclass(frozen=True)
class Batches:
    """There is one for each import and each minute of fetching, so the driver can hold them."""

    pages: dict[str, int]
    dumps: dict[str, int]
    stored: dict[str, Stored]
    has_others: bool = False  # Whether batches of other sites were left out.

    @classmethod
    def of(cls, lake: Lake, sites: Collection[str] = ()) -> "Batches":
        """With `sites`, only the batches that have something of one of them."""
        measures = F.count("*"), F.bool_or(F.col("site").isin(*sites) if sites else F.lit(True))
        pages, stored = [], []
        if lake.exists(RAW_PAGES):
            pages = lake.read(RAW_PAGES).where(holds_posts()).groupBy("batch_id").agg(*measures).collect()
        if lake.exists(POSTS):
            by_version = lake.read(POSTS).groupBy("batch_id", "parser_version", "converter_version")
            stored = by_version.agg(*measures).collect()
        dumps = dump_sizes(lake, sites)
        chosen = {name for name, *_, is_chosen in (*pages, *stored) if is_chosen} | dumps.keys()
        return cls(
            {name: size for name, size, _ in pages if name in chosen},
            dumps,
            {name: Stored(*rest) for name, *rest, _ in stored if name in chosen},
            any(name not in chosen for name, *_ in (*pages, *stored)),
        )

    @property
    def wanted(self) -> dict[str, str]:
        """The parser's version that each batch of input should have."""
        of_pages = dict.fromkeys(self.pages, version_of(PARSER))
        return of_pages | dict.fromkeys(self.dumps, version_of(DUMP_READER))

    def parsed(self) -> dict[str, Stored]:
        wanted = self.wanted
        return {
            name: batch for name, batch in self.stored.items() if wanted.get(name) == batch.parser_version
        }


@dataclass(frozen=True)
class Redone:
    """The size of each batch that is redone."""

    pages: dict[str, int]
    dumps: dict[str, int]
    reconverted: dict[str, int]

    @property
    def sizes(self) -> dict[str, int]:
        return self.pages | self.dumps | self.reconverted

    def __str__(self) -> str:
        parts = (
            (self.pages, "page", "parsed"),
            (self.dumps, "post", "read from dumps"),
            (self.reconverted, "post", "converted without parsing"),
        )
        done = [f"{counted(sum(sizes.values()), noun)} {verb}" for sizes, noun, verb in parts if sizes]
        return ", ".join(done) or "nothing has changed"


def posts_are_current(
    lake: Lake, given: ConversionSettings | None = None, sites: Collection[str] = ()
) -> bool:
    batches = Batches.of(lake, sites)
    version = _conversion_version(chosen_settings(lake, given or ConversionSettings()))
    converted = {name for name, batch in batches.parsed().items() if batch.converter_version == version}
    return converted == batches.stored.keys() == batches.wanted.keys()


def update_posts(
    lake: Lake,
    given: ConversionSettings | None,
    sites: Collection[str] = (),
    *,
    parse_all: bool = False,
    convert_all: bool = False,
) -> Redone:
    """Without `given` it only parses, and new posts have no Markdown yet."""
    command, title = ("convert", "Parsing and converting") if given else ("parse", "Parsing")
    with holding(lake, command), step(title) as result:
        settings = remember(lake, given or ConversionSettings())
        redone = _update(lake, Batches.of(lake, sites), settings if given else None, parse_all, convert_all)
        result.append(str(redone))
    return redone


def _update(
    lake: Lake, batches: Batches, settings: ConversionSettings | None, parse_all: bool, convert_all: bool
) -> Redone:
    parsed = {} if parse_all else batches.parsed()
    version = _conversion_version(settings) if settings else None
    redone = Redone(
        {name: size for name, size in batches.pages.items() if name not in parsed},
        {name: size for name, size in batches.dumps.items() if name not in parsed},
        {
            n: b.rows
            for n, b in parsed.items()
            if settings and (convert_all or b.converter_version != version)
        },
    )
    kept = parsed.keys() - redone.reconverted.keys()
    replaced = batches.stored.keys() - kept
    if not redone.sizes and not replaced:
        return redone

    if replaced:
        renew_requests(lake)  # The new posts may no longer show which were a forgotten user's.
    # A page has at least one post, so this share is enough.
    smallest_sample = _SMALLEST_EXPECTED_SAMPLE / max(1, sum(redone.sizes.values()))
    converter = Converter.of(settings, smallest_sample) if settings else None
    posts = [
        mapped.shaped_as(POSTS.schema, parser_version=parser, converter_version=version)
        for mapped, parser in _new_posts(lake, batches, redone, converter)
    ]
    names = ", ".join(map(sql_text, sorted(replaced | redone.sizes.keys())))
    has_others = bool(kept) or batches.has_others
    lake.replace(POSTS, posts, f"batch_id IN ({names})", has_old=bool(replaced), has_others=has_others)
    return redone


def _conversion_version(settings: ConversionSettings) -> str:
    return f"{version_of(CONVERTER)}-{settings_digest(settings)}"


def _new_posts(
    lake: Lake, batches: Batches, redone: Redone, converter: Converter | None
) -> Iterator[tuple[Mapped, str]]:
    """Each kind of work, with the version of the parser that its posts are from."""
    if redone.pages:
        yield (
            parsing(
                _only(lake.read(RAW_PAGES), redone.pages, () if batches.has_others else batches.pages),
                converter,
            ),
            version_of(PARSER),
        )
    if redone.dumps:
        posts = dump_posts(_only(lake.read(RAW_DUMPS), redone.dumps))
        mapped = converting(posts, converter) if converter else Mapped(posts, iter, POST_SCHEMA)
        yield mapped, version_of(DUMP_READER)
    for source, parser in ((batches.pages, version_of(PARSER)), (batches.dumps, version_of(DUMP_READER))):
        if converter and (names := redone.reconverted.keys() & source.keys()):
            yield (
                converting(
                    _only(lake.read(POSTS), names, () if batches.has_others else batches.stored), converter
                ),
                parser,
            )


def _only(rows: DataFrame, names: Collection[str], among: Collection[str] = ()) -> DataFrame:
    """After a long crawl there are many batches, and naming them all would slow every task."""
    return rows if len(names) == len(among) else rows.where(F.col("batch_id").isin(*sorted(names)))
