import pytest

from stackcorpus.network import urls
from stackcorpus.network.urls import Target, target_of

SITE = "superuser.com"


@pytest.mark.parametrize(
    ("url", "written", "target"),
    [
        (urls.question_url(SITE, 4), "/questions/4", Target(SITE, "question", 4)),
        (urls.question_url(SITE, 4, 3), "/questions/4?page=3", Target(SITE, "question", 4, 3)),
        (urls.post_url(SITE, "answer", 5), "/a/5", Target(SITE, "answer", 5)),
        (urls.post_url(SITE, "comment", 6), "/posts/comments/6", Target(SITE, "comment", 6)),
        (urls.comments_url(SITE, 5), "/posts/5/comments", Target(SITE, "comments", 5)),
        (f"https://{SITE}/{urls.USER_PATH}/-1", "/users/-1", Target(SITE, "user", -1)),
    ],
)
def test_what_we_build_reads_back(url, written, target):
    assert (url, target_of(url)) == (f"https://{SITE}{written}", target)


@pytest.mark.parametrize("start", ["https://", "HTTP://www.", "//", " "])
@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("/q/4/99", ("question", 4)),  # The second number is whoever shared the link.
        ("/questions/4/2048", ("question", 4)),
        ("/questions/4/slug?answertab=votes&page=2#tab-top", ("question", 4, 2)),
        ("/questions/4/slug?page=0", ("question", 4)),
        ("/questions/4?from=https://example.org/a/9", ("question", 4)),
        ("/questions/4/slug/5#5", ("answer", 5)),
        ("/questions/4/slug#answer-5", ("answer", 5)),
        ("/a/5/99", ("answer", 5)),
        ("/questions/4/slug/5#comment6_5", ("comment", 6)),
        ("/users/7/name?tab=profile#5", ("user", 7)),
    ],
)
def test_the_sites_spellings(start, rest, expected):
    assert target_of(f"{start}{SITE}{rest}") == Target(SITE, *expected)


@pytest.mark.parametrize("path", ["", "/questions", "/questions/tagged/4", "/q/4x", "/q/٤", "/q/" + "9" * 19])
def test_addresses_of_nothing_that_we_keep(path):
    assert target_of(f"https://{SITE}{path}") is None


def test_other_hosts_point_at_nothing():
    assert target_of("https://example.org/questions/4") is None
