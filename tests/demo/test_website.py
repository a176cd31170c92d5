import pytest

from stackcorpus import parse_page
from stackcorpus.demo.content import demo_network
from stackcorpus.demo.model import Network
from stackcorpus.demo.website import question_path
from stackcorpus.pages.model import PageError
from support.synthetic import synthetic_site
from support.website import CLOSED_ROBOTS, FullWebsite

SITE = "https://cooking.stackexchange.com"
DEMO = demo_network()


def read(network, url):
    return parse_page(FullWebsite(network).get(url).body, url)


def as_modelled(item):
    return item.created, item.score, item.author.id, item.author.name


@pytest.mark.parametrize(
    ("site", "thread"),
    [pytest.param(s, t, id=f"{s.host}-{t.id}") for s in DEMO.sites.values() for t in s.threads.values()],
)
def test_the_parser_reads_back_the_model(site, thread):
    url = f"https://{site.host}{question_path(thread)}?noredirect=1&answertab=createdasc"
    pages = [read(DEMO, f"{url}&page={n + 1}") for n in range(read(DEMO, url).page_count)]
    hidden = {post_id for page in pages for post_id in page.posts_with_hidden_comments}
    pages += [read(DEMO, f"https://{site.host}/posts/{post_id}/comments") for post_id in hidden]
    found = {(post.post_id, post.comment_id): post for page in pages for post in page.posts}

    expected = {(post.id, None): as_modelled(post) for post in thread.posts}
    expected |= {(post.id, c.id): as_modelled(c) for post in thread.posts for c in post.comments}
    assert {key: (p.creation_date, p.score, p.user_id, p.author_name) for key, p in found.items()} == expected
    for post in thread.posts:
        got = found[post.id, None]
        assert (got.last_edit_date, got.is_community_wiki) == (post.edited, post.is_wiki)
        assert (got.stated_license, got.comments_total) == (post.license, len(post.comments))
        assert all(found[post.id, c.id].parent_comment_id == c.parent_id for c in post.comments)
    got = found[thread.id, None]
    assert (got.title, got.tags, got.view_count) == (thread.title, thread.tags, thread.views)
    assert (got.closed_date, got.closed_reason) == (thread.closed, thread.closed and thread.closed_reason)
    assert (got.is_locked, got.is_protected) == (bool(thread.locked), bool(thread.protected))


@pytest.fixture
def site():
    return synthetic_site(120)


def listed(site, address):
    page = read(Network(site), SITE + address)
    return [question.question_id for question in page.listed], page.stated_total, page.has_next_page


def test_listings_page_by_tab_and_tag(site):
    newest = sorted(site.threads, reverse=True)
    assert listed(site, "/questions") == (newest[:15], 120, True)
    assert listed(site, "/questions?tab=Newest&pagesize=500&page=3") == (newest[100:], 120, False)
    site.threads[1].edited = "2026-01-01T00:00:00Z"
    assert listed(site, "/questions?tab=Active")[0][:2] == [1, newest[0]]
    tagged = [number for number in newest if "c++" in site.threads[number].tags]
    assert listed(site, "/questions/tagged/c%2b%2b?pagesize=50") == (tagged, len(tagged), False)


def test_a_depth_cap_empties_deep_pages_but_not_the_total(site):
    site.max_listing_pages = 2
    assert listed(site, "/questions?pagesize=50&page=3") == ([], 120, False)


def test_redirects(site):
    duplicate, merged, migrated, plain = [thread for thread in site.threads.values() if not thread.answers][
        :4
    ]
    duplicate.closed, duplicate.duplicate_of = duplicate.created, plain.id
    merged.merged_into = plain.id
    migrated.migrated_to = ("superuser.com", 7)
    answered = next(thread for thread in site.threads.values() if thread.answers)
    answer = answered.answers[0].id
    expected = {
        f"/q/{plain.id}?page=2": f"{question_path(plain)}?page=2",
        f"/a/{answer}": f"{question_path(answered)}/{answer}#{answer}",
        question_path(duplicate): f"/questions/{plain.id}",
        f"{question_path(duplicate)}?noredirect=1": None,
        question_path(merged): f"/questions/{plain.id}",
        question_path(migrated): "https://superuser.com/questions/7",
    }
    website = FullWebsite(Network(site))
    assert {path: website.get(SITE + path).headers.get("Location") for path in expected} == expected
    moves = [read(Network(site), f"{SITE}{question_path(t)}?noredirect=1").moved for t in (merged, migrated)]
    assert [(move.kind, move.question_id) for move in moves] == [("merged", plain.id), ("migrated", 7)]


def test_a_deleted_question_is_not_found(site):
    del site.threads[1]
    assert FullWebsite(Network(site)).get(f"{SITE}/questions/1").status == 404
    with pytest.raises(PageError, match="not-found"):
        read(Network(site), f"{SITE}/questions/1")


def test_closed_robots_come_with_418(site):
    site.robots = CLOSED_ROBOTS
    assert FullWebsite(Network(site)).get(f"{SITE}/robots.txt").status == 418
