"""What a released stackcorpus has stored keeps opening."""

import json

from stackcorpus.lake import Lake
from stackcorpus.tables import CONVERSION, FORGOTTEN, POSTS
from support.commands import stackcorpus, threads_in
from support.dump_writer import write_dump
from support.stored import stored
from support.synthetic import synthetic_site


def test_the_lake_builds_the_threads_that_it_did_and_takes_more(spark, tmp_path):
    lake, release = stored("lake", tmp_path), stored("release", tmp_path)
    summary = stackcorpus("build", "--lake", lake, "--out", tmp_path / "again")
    assert "1 answer (1 forgotten)" in summary
    assert len(threads_in(release)) == 10
    assert threads_in(tmp_path / "again") == threads_in(release)
    consents = json.loads((tmp_path / "again/manifest.json").read_text())["sources"]["consents"]
    assert [consent["reference"] for consent in consents] == ["A sample reference"]

    stackcorpus("import", "--lake", lake, write_dump(synthetic_site(2, "superuser.com"), tmp_path))
    stackcorpus("build", "--lake", lake, "--out", release, "--overwrite")
    assert len(threads_in(release)) == 12


def test_the_release_verifies_and_gives_views(spark, tmp_path):
    release = stored("release", tmp_path)
    assert "10 records" in stackcorpus("verify", release)
    assert "of 10 threads" in stackcorpus("views", release, "--out", tmp_path / "views")
    stackcorpus("verify", tmp_path / "views")


def test_conversion_settings_that_it_did_not_record_are_asked_for(spark, tmp_path):
    lake = Lake(spark, str(stored("lake", tmp_path)))
    # What format 1 stamps on its posts after `--math-sites cooking.stackexchange.com`.
    spark.sql(f"UPDATE {lake.sql_name(POSTS)} SET converter_version = 'code-bd66f3edcb1a'")
    assert "--math-sites" in stackcorpus("convert", "--lake", lake.location, status=2)
    lake.overwrite(CONVERSION, [])  # A run that was killed while it recorded them can leave this.
    assert "--math-sites" in stackcorpus("convert", "--lake", lake.location, status=2)
    stackcorpus("convert", "--lake", lake.location, "--math-sites", "none")
    assert "nothing has changed" in stackcorpus("convert", "--lake", lake.location)


def test_a_site_that_it_stored_under_an_old_name_gets_todays(spark, tmp_path):
    lake = Lake(spark, str(stored("lake", tmp_path)))
    spark.sql(f"UPDATE {lake.sql_name(FORGOTTEN)} SET site = 'materials.meta.stackexchange.com'")
    for is_upgraded in (False, True):
        assert lake.is_of_an_older_format(FORGOTTEN) != is_upgraded
        assert [row.site for row in lake.read(FORGOTTEN).collect()] == [
            "mattermodeling.meta.stackexchange.com"
        ]
        lake.append(FORGOTTEN, [])
