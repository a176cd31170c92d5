"""Times the whole product beside its baselines, in one run. See docs/performance.md."""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.dumps import SOURCE, packed, write_dump, write_later_dump
from benchmarks.measure import BIN, Cost, command, measure, program, ratio, submitted
from benchmarks.pages import PAGE_OPTIONS, write_pages

BASELINE_PAGES = 1200
SITES = 360
SMALL_SITE = "chess.meta.stackexchange.com.7z"


@dataclass(frozen=True)
class Bench:
    real_data: Path
    inputs: Path
    scratch: Path
    scale: float

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def dump(self, copies: int) -> Path:
        return write_dump(self.real_data, self.inputs / f"x{copies}" / SOURCE, copies)

    def import_and_build(self, name: str, source: Path, *options: str) -> tuple[Cost, Cost]:
        imported = command(f"import {name}", "import", "--lake", self.fresh("lake"), source)
        return imported, self.build(f"build {name}", "release", *options)

    def build(self, name: str, out: str, *options: str) -> Cost:
        return command(name, "build", "--lake", self.scratch / "lake", "--out", self.fresh(out), *options)


def small(bench: Bench) -> None:
    """Fixed costs: each interface and each stage on one small dump."""
    command("--help", "--help")
    command("a usage error", "build", "--lake", bench.fresh("lake"), "--out", bench.fresh("out"), status=2)
    command("plan", "plan", "--questions", 33_000_000)
    bare = program("bare Spark and Delta", "bare_spark", bench.fresh("bare"))
    source = bench.real_data / "dumps" / f"{SOURCE}.7z"
    imported, built = bench.import_and_build("one small dump", source)
    ratio("import and build / bare process", (imported + built).wall / bare.wall, "at most 3.5")
    _other_interfaces(bench, source)
    lake = ("--lake", bench.scratch / "lake")
    command("parse", "parse", *lake)
    command("convert --full", "convert", *lake, "--full")
    for stage in ("license", "assemble"):
        command(stage, stage, *lake)
    command("validate", "validate", *lake)
    command("export", "export", *lake, "--out", bench.fresh("release"))
    command("verify", "verify", bench.scratch / "release")
    command("sample", "sample", *lake, "--out", bench.fresh("sample"))
    command("views", "views", bench.scratch / "release", "--out", bench.fresh("views"))
    command("demo", "demo", "--out", bench.fresh("demo"))


def _other_interfaces(bench: Bench, source: Path) -> None:
    submitted("import, spark-submit", "import", "--lake", bench.fresh("lake"), source)
    submitted(
        "build, spark-submit", "build", "--lake", bench.scratch / "lake", "--out", bench.fresh("release")
    )
    program("import and build, Python", "python_calls", source, bench.fresh("lake"), bench.fresh("release"))


def pages(bench: Bench) -> None:
    """A full build of many pages, then another after 1% of them change."""
    count = bench.size(50_000)
    folder = write_pages(bench.real_data, bench.inputs / f"pages-{count}", range(count))
    changed = write_pages(bench.real_data, bench.inputs / f"changed-{count}", range(0, count, 101), edition=1)
    timed = min(count, BASELINE_PAGES)
    baseline = partial(
        program, f"BeautifulSoup and markdownify, {timed:,} pages", "usual_pages", folder, timed
    )
    imported = command(f"import {count:,} pages", "import", "--lake", bench.fresh("lake"), folder)
    # Before and after, since a shared machine's speed drifts.
    before, full, after = baseline(), bench.build("build", "release", *PAGE_OPTIONS), baseline()
    usual_rate = 2 * timed / (before + after).wall
    ratio("pages a second / the baseline's", count / full.wall / usual_rate, "at least 12")
    ratio("the same, with the import", count / (imported + full).wall / usual_rate, "at least 8")
    stored = _bytes_in(bench.scratch / "lake/raw_pages")
    command("import 1% of them again, changed", "import", "--lake", bench.scratch / "lake", changed)
    written = _bytes_in(bench.scratch / "lake/raw_pages") - stored
    ratio("bytes that it wrote / the table's", written / stored, "at most 0.05")
    again = bench.build("build", "again", *PAGE_OPTIONS)
    redone = bench.build("build --full", "release", *PAGE_OPTIONS, "--full")
    ratio("build after 1% changed / --full", again.wall / redone.wall, "at most 0.4")
    same = _shards(bench.scratch / "again") == _shards(bench.scratch / "release")
    print(f"  => the same shards: {same}")


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _shards(release: Path) -> dict[Path, int]:
    return {path.relative_to(release): hash(path.read_bytes()) for path in release.glob("threads/*/*")}


def dumps(bench: Bench) -> None:
    """A large archive beside the yardstick, a tenth of it, its views, one more site and a delivery."""
    copies = bench.size(300)
    tenth = sum(bench.import_and_build("a tenth", packed(bench.dump(max(1, copies // 10)))), Cost(0, 0, 0))
    yardstick = program("yardstick", "yardstick", bench.dump(copies) / "Posts.xml")
    imported, built = bench.import_and_build(f"{copies} copies", packed(bench.dump(copies)))
    ratio("import and build / yardstick", (imported + built).wall / yardstick.wall, "at most 1")
    ratio("ten times the input / a tenth", (imported + built).wall / tenth.wall, "at most 11")
    views = command("views", "views", bench.scratch / "release", "--out", bench.fresh("views"))
    ratio("views / build", views.wall / built.wall, "at most 1")
    _one_more_site(bench)
    _delivery(bench, copies)


def _one_more_site(bench: Bench) -> None:
    def add_it(name: str, lake: Path, out: Path) -> Cost:
        imported = command(f"import {name}", "import", "--lake", lake, bench.real_data / "dumps" / SMALL_SITE)
        return imported + command(f"build {name}", "build", "--lake", lake, "--out", out, "--overwrite")

    alone = add_it("a small site alone", bench.fresh("small-lake"), bench.fresh("small-release"))
    grown = shutil.copytree(bench.scratch / "release", bench.fresh("grown"), copy_function=os.link)
    added = add_it("it beside the large one", bench.scratch / "lake", grown)
    ratio("one more site / that site alone", added.wall / alone.wall, "at most 1.5")


def archives(bench: Bench) -> None:
    """One archive beside 7-Zip and the import of its XML, and beside itself on one core."""
    dump = bench.dump(bench.size(100))
    unpacked = command("import the XML", "import", "--lake", bench.fresh("lake"), dump)
    for codec in ("LZMA2", "BZip2"):
        archive = packed(dump, codec)
        usual = measure(f"7zz x, {codec}", ["7zz", "x", f"-o{bench.fresh('xml')}", archive]) + unpacked
        importing = [BIN / "stackcorpus", "import", archive, "--lake"]
        ours = measure(f"import, {codec}", [*importing, bench.fresh("lake")])
        one_core = measure("the same on one core", ["taskset", "-c", "0", *importing, bench.fresh("lake")])
        ratio("import / 7zz and import of the XML", ours.wall / usual.wall, "at most 1")
        ratio("import / itself on one core", ours.wall / one_core.wall, "at most 0.65")


def _delivery(bench: Bench, copies: int) -> None:
    """Every line differs between the two releases, so `diff` has to parse them all."""
    old, new = (bench.scratch / "release").rename(bench.fresh("old")), bench.scratch / "release"
    later = write_later_dump(bench.dump(copies), bench.inputs / f"x{copies}-later" / SOURCE)
    bench.import_and_build("a later dump", later)
    verified = command("verify", "verify", old) + command("verify the later one", "verify", new)
    compared = command("diff", "diff", old, new, "--out", bench.fresh("delivery"))
    ratio("diff / verify of both", compared.wall / verified.wall, "at most 1")


def interfaces(bench: Bench) -> None:
    """The large dump through spark-submit and Python."""
    _other_interfaces(bench, bench.dump(bench.size(300)))


def sites(bench: Bench) -> None:
    """Many small sites beside one site of the same total size."""
    count = bench.size(SITES)
    many = bench.inputs / f"sites-{count}"
    for number in range(count):
        write_dump(bench.real_data, many / f"site{number}.stackexchange.com", 1, number)
    one = sum(bench.import_and_build("one site", bench.dump(count)), Cost(0, 0, 0))
    spread = sum(bench.import_and_build(f"{count} sites", many), Cost(0, 0, 0))
    ratio(f"{count} sites / one", spread.wall / one.wall, "at most 2")


def _script(name: str) -> None:
    print(measure(name, [sys.executable, "-m", f"benchmarks.{name}"]).output)


WHOLE_PRODUCT = {part.__name__: part for part in (small, pages, dumps, archives, interfaces, sites)}
SCRIPTS = ("markdown", "crawl", "import_memory")


def main() -> None:
    parts = [*WHOLE_PRODUCT, *SCRIPTS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="of the large inputs")
    parser.add_argument("--inputs", type=Path, help="keep the generated inputs here, for later runs")
    options = parser.parse_args()
    if not set(options.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if "STACKCORPUS_REAL_DATA" not in os.environ:
        parser.error("set STACKCORPUS_REAL_DATA to the folder of real pages and dumps")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = (options.inputs or Path(scratch, "inputs")).absolute()
        bench = Bench(
            Path(os.environ["STACKCORPUS_REAL_DATA"]).absolute(), inputs, Path(scratch), options.scale
        )
        for part in options.parts or parts:
            print(f"{part}:", flush=True)
            if part in SCRIPTS:
                _script(part)
            else:
                WHOLE_PRODUCT[part](bench)


if __name__ == "__main__":
    main()
