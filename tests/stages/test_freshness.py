import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake.editing import last_edit, last_edit_ever
from stackcorpus.spark.boundary import Mapped
from stackcorpus.stages.freshness import require_current_threads, threads_are_current
from stackcorpus.tables import THREADS
from support.threads import row, store_as_current, thread


def test_an_edit_of_the_threads_is_refused_and_upkeep_is_not(lake):
    name, rows = lake.sql_name(THREADS), [row(thread(n)) for n in (1, 2)]
    store_as_current(lake, rows)
    assert threads_are_current(lake)

    lake.spark.sql(f"DELETE FROM {name} WHERE question_id = 10").collect()
    lake.set_properties(THREADS, {"owner.team": "data"})
    assert not threads_are_current(lake)
    with pytest.raises(StackcorpusError, match=r"edited by hand \(DELETE in version 1\).*assemble"):
        require_current_threads(lake)

    store_as_current(lake, rows)
    lake.compact(THREADS)
    assert threads_are_current(lake)

    wider = lake.read(THREADS).selectExpr("*", "1 AS quality")
    wider.write.format("delta").mode("overwrite").option("mergeSchema", True).save(f"{lake.location}/threads")
    assert last_edit(lake, THREADS).startswith("WRITE")

    lake.overwrite(THREADS, [Mapped(lake.read(THREADS).drop("quality"), iter, THREADS.schema)])
    assert last_edit(lake, THREADS) is None
    assert last_edit_ever(lake, THREADS).startswith("WRITE")


def test_a_dropped_table_leaves_no_file_and_can_be_made_again(lake, tmp_path):
    for number in (1, 2):
        store_as_current(lake, [row(thread(number))])
        assert lake.read(THREADS).first().question_id == 10 * number
        lake.drop(THREADS)
        assert not lake.exists(THREADS)
        assert not (tmp_path / "lake" / "threads").exists()
