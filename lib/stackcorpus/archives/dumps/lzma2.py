"""Decodes an LZMA2 stream on several threads, where its writer allowed for that.

The stream is a series of chunks, each with a header that gives its sizes. When 7-Zip packs with several
threads, it resets the dictionary every so often, and what follows a reset depends on nothing before it.
"""

import lzma
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from typing import BinaryIO

from stackcorpus.archives.dumps.parallel import THREADS, in_order

_RUN_BYTES = 2 * 2**20  # Unpacked.
_BYTES_BETWEEN_RESETS = 64 * 2**20  # By 7-Zip's defaults. Each thread may work this far ahead of the reader.
_END, _STORED_AFTER_RESET, _PACKED, _WITH_PROPERTIES, _PACKED_AFTER_RESET = 0, 1, 0x80, 0xC0, 0xE0


def decode(stream: BinaryIO, properties: bytes, size: int) -> Generator[bytes, None, None]:
    """At least the first `size` bytes."""
    dictionary = (2 | properties[0] & 1) << (properties[0] // 2 + 11)
    filters = [{"id": lzma.FILTER_LZMA2, "dict_size": min(dictionary, 2**32 - 1)}]

    def submitted(threads: Iterator[ThreadPoolExecutor]) -> Iterator[Future[bytes]]:
        for number, (resets, run) in enumerate(_runs(stream, size)):
            if resets or number == 0:
                thread, decoder = next(threads), lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=filters)
            yield thread.submit(decoder.decompress, run)

    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(THREADS)]
        yield from in_order(
            submitted(cycle(threads)), max(THREADS - 1, 1) * _BYTES_BETWEEN_RESETS // _RUN_BYTES
        )


def _runs(stream: BinaryIO, size: int) -> Iterator[tuple[bool, bytes]]:
    """Whole chunks, joined, and whether the first resets the dictionary. No later one of a run does."""
    run: list[bytes] = []
    run_resets, run_size = False, 0
    while size > 0 and (control := stream.read(1)) not in (b"", bytes([_END])):
        resets = control[0] == _STORED_AFTER_RESET or control[0] >= _PACKED_AFTER_RESET
        if run and (resets or run_size >= _RUN_BYTES):
            yield run_resets, b"".join(run)
            run = []
        if not run:
            run_resets, run_size = resets, 0
        chunk, unpacked = _chunk(control[0], stream)
        run += [control, chunk]
        run_size, size = run_size + unpacked, size - unpacked
    yield run_resets, b"".join(run)


def _chunk(control: int, stream: BinaryIO) -> tuple[bytes, int]:
    """What follows the control byte, and how much it unpacks to."""
    if control < _PACKED:
        header = stream.read(2)
        packed = unpacked = int.from_bytes(header) + 1
    else:
        header = stream.read(5 if control >= _WITH_PROPERTIES else 4)
        unpacked = ((control & 0x1F) << 16) + int.from_bytes(header[:2]) + 1
        packed = int.from_bytes(header[2:4]) + 1
    return header + stream.read(packed), unpacked
