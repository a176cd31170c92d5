"""A later build leaves alone the sites that have not changed."""

from stackcorpus.lake.locking import holding
from stackcorpus.stages.commands import update_threads
from stackcorpus.stages.settings import TransformSettings
from stackcorpus.stages.site_versions import write_threads
from stackcorpus.tables import POSTS, THREADS
from support.archives import question, write_tables
from support.commands import stackcorpus

FIRST, SECOND = "superuser.com", "askubuntu.com"


def test_only_a_new_or_changed_site_is_assembled_and_the_result_is_a_full_builds(lake, tmp_path, capsys):
    def import_dump(site, year, *numbers):
        posts = [question(number, CreationDate=f"{year}-01-01T00:00:00") for number in numbers]
        stackcorpus("import", "--lake", lake.location, write_tables(tmp_path / str(year) / site, Posts=posts))

    def update(*sites, **settings):
        update_threads(lake, TransformSettings(**settings), sites)
        return capsys.readouterr().err, lake.read(THREADS).orderBy("site", "question_id").collect()

    import_dump(FIRST, 2020, 1, 2)
    import_dump(SECOND, 2020, 1)
    said, threads = update(FIRST)
    assert "2 posts read" in said and {thread.site for thread in threads} == {FIRST}
    files = set(lake.read(THREADS).inputFiles())
    assert "Assembling threads: 1 site" in update()[0]
    assert files < set(lake.read(THREADS).inputFiles())

    import_dump(SECOND, 2021, 1, 3)
    said, threads = update()
    assert "Assembling threads: 1 site" in said
    assert files < set(lake.read(THREADS).inputFiles())
    versions = [lake.version(table) for table in (POSTS, THREADS)]
    assert update()[0] == ""
    assert [lake.version(table) for table in (POSTS, THREADS)] == versions
    assert len(threads) == 4 and update(full=True)[1] == threads

    lake.spark.sql(f"DELETE FROM {lake.sql_name(THREADS)} WHERE question_id = 3").collect()
    said, restored = update()
    assert "edited by hand (DELETE" in said and restored == threads

    being_exported = lake.read(THREADS, lake.version(THREADS))
    with holding(lake, "export"):
        write_threads(lake, full=True)
        write_threads(lake, full=True)
        assert being_exported.orderBy("site", "question_id").collect() == threads
