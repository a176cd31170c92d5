import re

import pytest

from stackcorpus.model.posts import Post
from stackcorpus.pages import PageError, identify, parse_page
from support.pages import answer, classic, comment, question_page, reply, threaded

ADDRESS = "https://pt.stackoverflow.com/posts/20/comments"


def under_answer(comments):
    return parse_page(question_page(answer(20, comments=comments)))


def test_classic_comments():
    advert = '<li class="comment native-comment-ad"><div>Buy</div></li>'
    gone = comment(41, author='<span class="comment-user">user2692</span>', stated=", Licença: CC BY-SA 2.5")
    page = under_answer(classic(comment(40, score="19"), advert, gone, comment(42, stated=""), hidden=4))
    _, post, first, second, third = page.posts
    assert (post.comments_total, page.posts_with_hidden_comments) == (7, [20])
    body, created = "A <code>note</code> &amp; more", "2013-02-03T04:05:06Z"
    assert first == Post("comment", 20, body, 19, created, 8, "Sample 8", 3483, "CC BY-SA 3.0", comment_id=40)
    assert second == Post(
        "comment", 20, body, 0, created, None, "user2692", None, "CC BY-SA 2.5", comment_id=41
    )
    assert third.stated_license is None


def test_threaded_comments():
    gone = {"userId": 0, "isDeleted": True, "displayName": "user11", "reputation": 0}
    page = under_answer(
        threaded(20, reply(50, reply(51, reply(52))), reply(53, user=gone), heading="4 Comments")
    )
    _, post, *comments = page.posts
    assert (post.comments_total, page.posts_with_hidden_comments) == (4, [])
    assert comments[0] == Post(
        "comment", 20, "<code>a</code>", 2, "2025-12-11T16:12:09Z", 9, "Sample 9", comment_id=50
    )
    assert [item.parent_comment_id for item in comments] == [None, 50, 51, None]
    assert (comments[3].user_id, comments[3].author_name) == (None, "user11")


def test_replies_to_a_deleted_comment_move_up():
    page = under_answer(threaded(20, reply(50, reply(51, reply(52), isDeleted=True)), heading="3 Comments"))
    assert [(item.comment_id, item.parent_comment_id) for item in page.posts[2:]] == [(50, None), (52, 50)]
    assert page.posts[1].comments_total == 2


def test_a_thread_that_states_more_than_it_holds_has_hidden_comments():
    page = under_answer(threaded(20, reply(50), heading="9 Comments"))
    assert (page.posts[1].comments_total, page.posts_with_hidden_comments) == (9, [20])


def test_a_list_that_was_dropped_for_being_invisible():
    for hidden in (0, 2):
        links_only = re.sub(r'(?s)<div id="comments-1".*</ul></div>', "", classic(hidden=hidden))
        assert under_answer(links_only).posts[1].comments_total == hidden


@pytest.mark.parametrize(
    ("comments", "reason"),
    [
        ("", "missing-field"),
        (classic(comment(40)).replace('class="comments"', 'class="remarks"'), "missing-field"),
        (classic(comment(40)).replace('class="comment js', 'class="remark js'), "unsupported-markup"),
        (classic(comment(40)).replace("comment-copy", "copy"), "missing-field"),
        (classic(comment(40)).replace("2013-02-03", "2013-02-31"), "missing-field"),
        (classic().replace("data-remaining", "x").replace("js-show-link", "x"), "stripped"),
        (re.sub(r"(?s)<script.*</script>", "", threaded(20, heading="2 Comments")), "stripped"),
        (threaded(21, reply(50)), "unsupported-markup"),
        (threaded(20, reply(50, htmlBody=None)), "unsupported-markup"),
        (threaded(20, reply(50, postedAt="yesterday")), "missing-field"),
        (threaded(20, reply(50)).replace('"score"', ""), "unsupported-markup"),
    ],
)
def test_comments_that_cannot_be_read_in_full(comments, reason):
    with pytest.raises(PageError) as caught:
        under_answer(comments)
    assert caught.value.reason == reason


@pytest.mark.parametrize("wrapper", ["\r\n{}\r\n", "<html><head></head><body>{}</body></html>"])
def test_a_list_of_comments(wrapper):
    html = wrapper.format(comment(40, "Just a moment... _cf_chl_opt") + comment(41))
    page = parse_page(html, f"{ADDRESS}?_=1")
    assert (page.kind, page.url, page.post_id, page.question_id) == ("comments", ADDRESS, 20, None)
    assert [(post.post_id, post.comment_id) for post in page.posts] == [(20, 40), (20, 41)]
    assert identify(html.encode(), ADDRESS).url == ADDRESS


def test_a_list_whose_links_name_its_post():
    link = '<a class="comment-link" href="https://superuser.com/questions/1/s#comment40_33"></a></li>'
    assert parse_page(comment(40).replace("</li>", link)).url == "https://superuser.com/posts/33/comments"


@pytest.mark.parametrize(
    ("html", "url", "reason"),
    [
        (" \r\n", ADDRESS, "empty"),  # Taken as a list, it would erase the comments that the page showed.
        (comment(40) + comment(41)[:-9], ADDRESS, "truncated"),
        (comment(40) + "<li id", ADDRESS, "truncated"),
        (comment(40), None, "unknown-address"),
        (comment(40), "https://stackoverflow.com/q/20", "unknown-address"),
    ],
)
def test_lists_that_are_refused(html, url, reason):
    with pytest.raises(PageError) as caught:
        parse_page(html, url)
    assert caught.value.reason == reason
