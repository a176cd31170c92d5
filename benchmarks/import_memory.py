"""Imports a dump and one ten times as large, and compares their peak memory.

python -m benchmarks.import_memory [--copies 100]
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.dumps import SOURCE, write_dump
from benchmarks.measure import Cost, command, ratio

GROWTH = 10


def import_cost(real_data: Path, scratch: Path | None, copies: int) -> Cost:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        dump = write_dump(real_data, Path(folder, "dumps", SOURCE), copies)
        size = sum(file.stat().st_size for file in dump.iterdir())
        return command(f"import {size / 1e9:.2f} GB", "import", dump, "--lake", Path(folder, "lake"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=100, help="of the smaller dump; 100 make 1 GB")
    parser.add_argument("--scratch", type=Path, help="where the dumps and lakes are written")
    options = parser.parse_args()
    small, large = (
        import_cost(Path(os.environ["STACKCORPUS_REAL_DATA"]), options.scratch, copies)
        for copies in (options.copies, GROWTH * options.copies)
    )
    ratio("peak memory at ten times the input", large.peak_bytes / small.peak_bytes, "about 1")
    ratio("time at ten times the input", large.wall / small.wall, "at most 11")


if __name__ == "__main__":
    main()
