import io
import lzma
import random

import pytest

from stackcorpus.archives.dumps import lzma2

DICTIONARY_OF_4_KB = b"\0"


def packed(parts):
    """As 7-Zip packs with several threads: each part after a reset, and one end mark."""
    filters = [{"id": lzma.FILTER_LZMA2, "dict_size": 4096, "preset": 0}]
    return b"".join(lzma.compress(part, lzma.FORMAT_RAW, filters=filters)[:-1] for part in parts) + b"\0"


@pytest.mark.parametrize("seed", range(8))
def test_any_mix_of_chunks_and_resets_decodes_to_what_was_packed(monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(lzma2, "THREADS", draw.choice([1, 2, 5]))
    monkeypatch.setattr(lzma2, "_RUN_BYTES", draw.choice([2**10, 2**21]))

    def stretch():  # Noise is stored as it is, and the rest is packed.
        size = draw.choice([1, 900, 150_000])
        return draw.choice([draw.randbytes(size), draw.randbytes(size).hex().encode(), b"<row />" * 3 * size])

    parts = [b"".join(stretch() for _ in range(draw.randint(1, 4))) for _ in range(draw.randint(1, 5))]
    whole = b"".join(parts)
    assert b"".join(lzma2.decode(io.BytesIO(packed(parts)), DICTIONARY_OF_4_KB, len(whole))) == whole


def test_each_reset_starts_a_decoder_and_nothing_after_the_wanted_bytes_is_decoded(monkeypatch):
    made, real = [], lzma.LZMADecompressor
    monkeypatch.setattr(lzma, "LZMADecompressor", lambda *a, **k: made.append(1) or real(*a, **k))
    stream = io.BytesIO(packed([b"a" * 100, b"b" * 100, b"c" * 100]))
    assert list(lzma2.decode(stream, DICTIONARY_OF_4_KB, 150)) == [b"a" * 100, b"b" * 100]
    assert len(made) == 2
