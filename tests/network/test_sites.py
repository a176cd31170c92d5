import gzip
import json
import re

import pytest

from stackcorpus.network.sites import is_meta, site_of
from stackcorpus.network.urls import Target, target_of


@pytest.mark.parametrize(
    ("text", "site"),
    [
        ("stackoverflow.com", "stackoverflow.com"),
        (" HTTPS://WWW.StackOverflow.com./questions/1?a=b ", "stackoverflow.com"),
        ("http://WWW.stackoverflow.com:80/questions/1", "stackoverflow.com"),
        ("superuser.com.:443", "superuser.com"),
        ("materials.stackexchange.com", "mattermodeling.stackexchange.com"),
        ("materials.meta.stackexchange.com", "mattermodeling.meta.stackexchange.com"),
        ("meta.br.stackoverflow.com", "pt.meta.stackoverflow.com"),
        ("//mathoverflow.net#top", "mathoverflow.net"),
        ("pt.meta.stackoverflow.com", "pt.meta.stackoverflow.com"),
        ("meta.pt.stackoverflow.com", "pt.meta.stackoverflow.com"),
        ("meta.stackexchange.com", "meta.stackexchange.com"),
        ("meta.askubuntu.com", "meta.askubuntu.com"),
        ("meta.math.stackexchange.com", "math.meta.stackexchange.com"),
        ("3dprinting.stackexchange.com", "3dprinting.stackexchange.com"),
        ("programmers.stackexchange.com", "softwareengineering.stackexchange.com"),
        ("meta.programmers.stackexchange.com", "softwareengineering.meta.stackexchange.com"),
    ],
)
def test_each_site_has_one_name(text, site):
    assert site_of(text) == site_of(site) == site


@pytest.mark.parametrize(
    "text",
    [
        "",
        "stackexchange.com",
        "api.stackexchange.com",
        "chat.stackoverflow.com",
        "chat.meta.stackexchange.com",
        "notstackoverflow.com",
        "stackoverflow.com.example.org",
        "https://stackoverflow.com@example.org/",
        "https://example.org/stackoverflow.com",
        "stackoverflow.com:8080",
        "https://stackoverflow.com:80@example.org/",
        "2024.ai.stackexchange.com",
        "2024.stackexchange.com",
        "ftp://stackoverflow.com",
        "../math.stackexchange.com",
    ],
)
def test_other_hosts_are_no_site(text):
    assert site_of(text) is None


def test_meta_sites():
    assert is_meta("meta.stackoverflow.com")
    assert is_meta("math.meta.stackexchange.com")
    assert not is_meta("metalwork.stackexchange.com")


def test_an_address_in_capitals():
    assert target_of("HTTP://SuperUser.com:80/Questions/5/A?Page=2") == Target(
        "superuser.com", "question", 5, 2
    )


def test_every_archive_is_of_a_site_that_exists_or_once_did(real_data):
    listing = gzip.decompress(
        (real_data / "archive-org/stackexchange_files-2018.xml.gz").read_bytes()
    ).decode()
    archives = {site_of(name) for name in re.findall(r'name="([a-z0-9.]+)(?:-\w+)?\.7z"', listing)}
    listed = json.loads(gzip.decompress((real_data / "api/sites.json.gz").read_bytes()))["items"]
    closed = {site.partition(".")[0] for site in archives - {site_of(site["site_url"]) for site in listed}}
    assert closed == {"arabic", "productivity", "startups"}
