import pytest
from pyarrow import fs

from stackcorpus import storage
from stackcorpus.archives.discovery import find_inputs
from stackcorpus.cli.options import read_settings
from stackcorpus.errors import UsageError
from stackcorpus.storage import Place
from support.archives import SITE, write_archive, write_tables


def dumps_in(*paths, site=None):
    return [(dump.site, sorted(dump.files)) for dump in find_inputs(list(map(str, paths)), site).dumps]


def test_files_are_sorted_by_kind_and_the_rest_is_named(tmp_path):
    pages = ["My page.HTML", "b.htm", "b.mhtml", "html_files/c.html.gz", "crawl.warc.gz"]
    strays = [
        "My page_files/ad.html",
        "b-Dateien/frame.html",
        "._b.htm",
        "notes.txt",
        "Votes.xml",
        "other.json",
    ]
    for name in [*pages, *strays]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for paths in ([tmp_path, tmp_path / "b.htm"], tmp_path.iterdir()):
        inputs = find_inputs(list(map(str, paths)))
        assert list(inputs.pages) == sorted(str(tmp_path / name) for name in pages)
        skipped = {name for names in inputs.skipped.values() for name in names}
        assert skipped == {str(tmp_path / name) for name in strays}


@pytest.mark.parametrize(
    ("name", "site"),
    [
        ("math.stackexchange.com.7z", "math.stackexchange.com"),
        ("2024-04 Math.StackExchange.com (1).7Z", "math.stackexchange.com"),
        ("meta.math.stackexchange.com.7z", "math.meta.stackexchange.com"),
        ("mathoverflow.net.7z", "mathoverflow.net"),
        ("pt.stackoverflow.com-Posts.7z", "pt.stackoverflow.com"),
        ("2024.ai.stackexchange.com/dump.7z", "ai.stackexchange.com"),
        ("old.copy.ai.meta.stackexchange.com.7z", "ai.meta.stackexchange.com"),
        ("materials.stackexchange.com.7z", "mattermodeling.stackexchange.com"),
        ("askubuntu.com/dump.7z", "askubuntu.com"),
    ],
)
def test_the_site_comes_from_the_name(tmp_path, name, site):
    assert dumps_in(write_archive(tmp_path / name, Posts=[])) == [(site, ["Posts"])]


def test_archives_of_one_table_each_are_one_dump_and_sites_stay_apart(tmp_path):
    write_archive(tmp_path / "stackoverflow.com-Posts.7z", Posts=[])
    write_archive(tmp_path / "stackoverflow.com-Users.7z", Users=[])
    write_archive(tmp_path / "superuser.com.7z", Posts=[])
    write_archive(tmp_path / "superuser.com-2019.7z", Posts=[], Users=[])
    write_tables(tmp_path / SITE, posts=[], Comments=[])
    assert sorted(dumps_in(tmp_path)) == [
        (SITE, ["Comments", "Posts"]),
        ("stackoverflow.com", ["Posts", "Users"]),
        ("superuser.com", ["Posts"]),
        ("superuser.com", ["Posts", "Users"]),
    ]


def test_the_site_option_names_one_nameless_dump_and_contradicts_no_name(tmp_path):
    nameless, other, named = (write_tables(tmp_path / name, Posts=[]) for name in ("a", "b", "superuser.com"))
    assert dumps_in(nameless, named, site=SITE) == [(SITE, ["Posts"]), ("superuser.com", ["Posts"])]
    for paths, site, message in [
        ([nameless], None, "Add --site"),
        ([nameless, other], SITE, "can name only one"),
        ([named], SITE, "is named after superuser.com"),
    ]:
        with pytest.raises(UsageError, match=message):
            dumps_in(*paths, site=site)


def test_a_missing_path_or_an_empty_folder_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        dumps_in(tmp_path / "gone")
    with pytest.raises(UsageError, match="nothing to import"):
        dumps_in(tmp_path)


def test_only_the_command_line_names_a_dump_or_accepts_a_loss(tmp_path, monkeypatch):
    (config := tmp_path / "laptop.toml").write_text(f'site = ["{SITE}"]\nreplace = true')
    monkeypatch.setenv("STACKCORPUS_SITE", SITE)
    settings = read_settings("import", ["--config", str(config), "--lake", "lake", "folder"])
    assert (settings.site, settings.replace) == (None, False)
    assert read_settings("import", ["--site", SITE, "--lake", "lake", "folder"]).site == SITE


def test_any_name_can_be_reached_below_a_uri(tmp_path):
    (tmp_path / "My page #1 50%20.html").write_bytes(b"content")
    write_archive(tmp_path / "new superuser.com.7z", Posts=[])
    inputs = find_inputs([tmp_path.as_uri()])
    assert [Place(page).read() for page in inputs.pages] == [b"content"]
    assert [dump.site for dump in inputs.dumps] == ["superuser.com"]


@pytest.mark.parametrize("scheme", ["s3", "s3a", "gs", "file"])
def test_any_name_that_a_store_lists_can_be_read(tmp_path, monkeypatch, scheme):
    monkeypatch.setattr(
        storage, "_bucket", lambda _: fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem())
    )
    names = ["How to x - Stack Overflow.html", "100%25 of C#?.html", "\u00e9 + a=b.html"]
    (tmp_path / "b" / "pages").mkdir(parents=True)
    for name in names:
        (tmp_path / "b" / "pages" / name).write_text(name, encoding="utf-8")
    folder = (tmp_path / "b" / "pages").as_uri() if scheme == "file" else f"{scheme}://b/pages"
    assert {Place(page).read().decode() for page in find_inputs([folder]).pages} == set(names)
