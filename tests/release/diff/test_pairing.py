import random
from sys import maxsize

import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.release.diff.pairing import Span, id_ranges, paired_lines
from stackcorpus.storage import Place


def line(number):
    return b'{"site":"\\"question_id\\":0","question_id":%d}\n' % number


def spans(folder, ids, per_shard):
    groups = [ids[start : start + per_shard] for start in range(0, len(ids), per_shard)]
    places = [Place(str(folder / str(number))) for number in range(len(groups))]
    for place, group in zip(places, groups, strict=True):
        place.write(b"".join(map(line, group)))
    ends = [*(group[0] for group in groups[1:]), maxsize]
    return [
        Span(group[0], end, place, len(group))
        for group, end, place in zip(groups, ends, places, strict=False)
    ]


def pairs(old, new):
    return [pair for ids in id_ranges("site", old, new) for pair in paired_lines(ids)]


@pytest.mark.parametrize("seed", range(40))
def test_every_thread_is_paired_once_however_the_shards_are_cut(seed, tmp_path):
    chance = random.Random(seed)
    old, new = (sorted(chance.sample(range(1, 200), chance.randint(least, 120))) for least in (0, 1))
    before, after = (
        spans(tmp_path / name, ids, chance.choice([1, 5, 7, 200])) for name, ids in (("a", old), ("b", new))
    )
    assert pairs(before, after) == [
        (n, line(n) if n in old else None, line(n) if n in new else None) for n in sorted({*old, *new})
    ]
    assert sum(ids["uncompressed_bytes"] for ids in id_ranges("site", before, after)) <= 2 * len(old + new)


def test_a_site_of_many_shards_is_shared_among_many_tasks(tmp_path):
    old, new = spans(tmp_path / "a", list(range(100)), 5), spans(tmp_path / "b", list(range(2, 102)), 5)
    assert len(id_ranges("site", old, new)) == 20


@pytest.mark.parametrize("ids", [[1, 3, 2, 4, 5, 6], [1, 2, 9, 4, 5, 6], [1, 2, 2, 4, 5, 6]])
def test_threads_out_of_order_are_refused(ids, tmp_path):
    with pytest.raises(StackcorpusError, match="not in order"):
        pairs(spans(tmp_path, ids, 3), [])
