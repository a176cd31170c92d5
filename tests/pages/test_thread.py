import pytest

from stackcorpus.model.posts import Post
from stackcorpus.pages import PageError, identify, parse_page
from support.pages import (
    URL,
    answer,
    card,
    comment,
    editor_card,
    frame,
    pager,
    question_page,
    user,
    wiki_card,
)


def test_every_field_of_a_question_and_its_answer():
    page = parse_page(question_page(answer(20, marks="accepted-answer"), cards=editor_card(user(3)) + card()))
    assert (page.kind, page.site, page.question_id, page.url) == ("question", "stackoverflow.com", 10, URL)
    assert (page.captured_at, page.page_count, page.has_next_page) == ("2026-04-12T06:09:11Z", 1, False)
    common = {"user_id": 7, "author_name": "Sample 7", "reputation": 17483, "stated_license": "CC BY-SA 4.0"}
    common |= {"is_community_wiki": False, "comments_total": 0}
    assert page.posts == [
        Post(
            "question",
            10,
            "<p>Olá, it is <em>slow</em>.</p>",
            27,
            "2012-06-27T13:51:36Z",
            last_edit_date="2023-01-02T03:04:05Z",
            title="Why is vector<int> slow?",
            tags=["c++", "go"],
            view_count=1987857,
            view_count_is_exact=True,
            answers_total=1,
            accepted_answer_id=20,
            is_closed=False,
            duplicate_of=[],
            is_protected=False,
            is_locked=False,
            **common,
        ),
        Post("answer", 20, "<p>Use a loop.</p>", -2, "2014-12-29T20:14:31Z", is_accepted=True, **common),
    ]


def test_only_the_class_marks_an_answer_as_accepted():
    question, only = parse_page(question_page(answer(20))).posts
    assert (question.accepted_answer_id, only.is_accepted) == (None, False)


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        (editor_card() + card(), (7, "Sample 7", 17483, False)),
        (card(user(-1, 'title="reputation score ">3,926')), (-1, "Sample -1", 3926, False)),
        (card(user(7, 'title="reputa&amp;#231;&amp;#227;o 61.158">61,2mil')), None),
        (card(user(7, 'title="reputa&amp;#231;&amp;#227;o ">61\xa0158')), None),
        (card(user(7, 'title="">61.2k')), (7, "Sample 7", None, False)),
        (card('user77<meta itemprop="name" content="user77">'), (None, "user77", None, False)),
        (card('user77<span class="d-none" itemprop="name">user77</span>'), (None, "user77", None, False)),
        (wiki_card('2 revs, 2 users 75%<br></a><a href="/users/4">Sample 4'), (4, "Sample 4", None, True)),
        (wiki_card("3 revs, 2 users 96%<br>user55 "), (None, "user55", None, True)),
        (editor_card(user(3)) + wiki_card(" Sample 5 "), (None, "Sample 5", None, True)),
        (wiki_card("3 revs<br>"), (None, None, None, True)),
        (editor_card(user(3)), (None, None, None, None)),
    ],
)
def test_owner(cards, expected):
    post = parse_page(question_page(answer(20, cards=cards))).posts[1]
    found = (post.user_id, post.author_name, post.reputation, post.is_community_wiki)
    assert found == (expected or (7, "Sample 7", 61158, False))


@pytest.mark.parametrize(
    ("views", "expected"),
    [
        ('title="Visto 2.814 vezes">3mil vezes', (2814, True)),
        ('title="Просмотрен 12\xa0345 раз">12k', (12345, True)),
        ('title="閲覧数 1,234 回">1,234 回', (1234, True)),
        ('title="Viewed 1 time">1 time', (1, True)),
        (">Viewed 2.5m times", (2500000, False)),
        (">Vista 19,5mil vezes", (19500, False)),
        (">Viewed often", (None, None)),
    ],
)
def test_views(views, expected):
    question = parse_page(question_page(views=views)).posts[0]
    assert (question.view_count, question.view_count_is_exact) == expected


def test_links_in_a_body_are_not_taken_for_fields():
    body = """<p><a href="/questions/tagged/x" class="post-tag">x</a> <a href="/users/99/x">x</a>
      <code>&lt;div id="sidebar"&gt; "serverTime":1000000000 id="qinfo"</code></p>"""
    page = parse_page(question_page(answer(20), body=body))
    assert (page.posts[0].tags, page.posts[0].user_id, page.posts[0].body) == (["c++", "go"], 7, body)
    assert (len(page.posts), page.captured_at) == (2, "2026-04-12T06:09:11Z")


@pytest.mark.parametrize(
    ("number", "kind", "more"), [(1, "question", True), (2, "answers", True), (4, "answers", False)]
)
def test_the_pager_says_which_page_it_is(number, kind, more):
    html = question_page(answer(20), total=105, pages=pager(number, 4))
    page = parse_page(html, f"{URL}?page=3")
    assert (page.kind, page.page_number, page.page_count, page.has_next_page) == (kind, number, 4, more)
    assert page.url == identify(html).url == URL + (f"?page={number}" if number > 1 else "")
    assert [post.kind for post in page.posts] == ["question", "answer"]


def test_a_page_past_the_last_never_passes_for_the_first():
    assert parse_page(question_page(total=30), f"{URL}?page=2").kind == "answers"
    assert parse_page(question_page(answer(20)), f"{URL}?page=2").kind == "question"


def test_the_page_wins_over_the_address_and_its_question_over_its_canonical_link():
    html = question_page(site="superuser.com").replace(
        "superuser.com/questions/10", "superuser.com/questions/5"
    )
    assert parse_page(html, "https://askubuntu.com/q/3").url == "https://superuser.com/questions/10"


def test_the_address_fills_in_a_site_that_the_page_leaves_out():
    html = question_page().replace('rel="canonical"', "")
    assert parse_page(html, "askubuntu.com/q/10").site == "askubuntu.com"
    with pytest.raises(PageError, match=r"^unknown-address"):
        parse_page(html)


def test_deleted_answers_that_a_privileged_user_saved_are_left_out():
    page = parse_page(question_page(answer(20), answer(21, marks="deleted-answer")))
    assert [post.post_id for post in page.posts] == [10, 20]
    assert page.posts[0].answers_total == 1


@pytest.mark.parametrize(("link", "total"), [("add comment", 1), ("add / show <b>2</b> more comments", 3)])
def test_until_2014_one_link_added_comments_and_showed_the_hidden_ones(link, total):
    comments = f'<div class="comments"><ul>{comment(40)}</ul></div><a id="comments-link-10">{link}</a>'
    assert parse_page(question_page(comments=comments)).posts[0].comments_total == total


def test_markup_from_before_2019():
    content = f"""<div id="question-header"><h1><a href="/questions/10/slug">Old</a></h1></div>
      <div id="mainbar"><div class="question" id="question"><table><tr>
      <td><span class="vote-count-post">290</span></td>
      <td><div class="post-text"><p>Text</p></div>{wiki_card("Sample 5")}</td></tr><tr><td>
      <div class="comments"><table><tbody data-remaining-comments-count="2">
      <tr id="comment-40" class="comment">
      <td class="comment-score">&nbsp;</td><td><span class="comment-copy">Hi</span>
      <span class="comment-date"><span title="2013-08-02 22:11:47Z">Aug 2</span></span></td></tr>
      </tbody></table></div></td></tr></table></div>
      <div id="answers"><div id="answers-header"><h2> </h2></div></div></div>"""
    facts = """<table id="qinfo"><tr><td><p>asked</p></td>
      <td><p title="2008-11-15 01:48:37Z">8 years</p></td></tr>
      <tr><td><p>viewed</p></td><td><p><b>166,409 times</b></p></td></tr></table>"""
    question, note = parse_page(frame(content, sidebar=facts), URL).posts
    assert (question.score, question.creation_date, question.view_count) == (
        290,
        "2008-11-15T01:48:37Z",
        166409,
    )
    assert (question.answers_total, question.comments_total, question.stated_license) == (0, 3, None)
    assert (note.comment_id, note.score, note.creation_date) == (40, 0, "2013-08-02T22:11:47Z")
