"""Real pages, checked against a second reading that shares nothing with the parser.

It uses another HTML parser (lxml) and, where a page says a thing twice, the other cue.
"""

import json
import re
from collections import Counter
from html import unescape

import lxml.html
import pytest

from stackcorpus.pages import PageError, identify, parse_page
from support.pages import read_real

STRAIGHT = str.maketrans({"“": '"', "”": '"', "—": "--", "…": "..."})
REFUSED = {"stackoverflow.com-50757497-2026": "stripped", "stackoverflow.com-17259978-2020": "altered"}

# Too old for the cues of the second reading. Views, answers, and posts with hidden comments.
OLDEST = {"stackoverflow.com-2011": (1948, 5, []), "stackoverflow.com-2013": (127147, 7, [948157])}


def having(name):
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


def first(node, *paths):
    return next((found[0] for path in paths if (found := node.xpath(path))), None)


def digits(words):
    found = re.sub(r"\D", "", unescape(words or ""))
    return int(found) if found else None


def iso(stamp):
    return stamp and f"{stamp[:10]}T{stamp[11:19]}Z"


def content(node):
    """What a reader gets from a body: its text with every blank, its elements, and where they point."""
    skipped = f"ancestor::aside or ancestor::*[{having('question-status')}]"
    words = "".join(node.xpath(f".//text()[not({skipped})]")).replace("\r\n", "\n").strip()
    elements = node.xpath(f".//*[not({skipped} or self::aside or self::div or self::span or self::tbody)]")
    # The two parsers differ on empty paragraphs, and on the line break that may follow <pre>.
    shape = [(item.tag, item.get("href"), item.get("src")) for item in elements if item.tag != "p"]
    return re.sub(r"\n+", "\n", words), shape


def content_of(html):
    return content(lxml.html.fragment_fromstring(html, create_parent="div"))


def profile(address):
    return int(address.split("/users/")[1].split("/")[0]) if address else None


def second_post(node):
    card = node.xpath(f".//*[{having('post-signature')}]")[-1]
    is_wiki = "community wiki" in card.text_content() or bool(
        card.xpath(".//a[starts-with(@id, 'history-')]")
    )
    shown = first(card, f".//*[{having('reputation-score')}]")
    reputation = (
        None if shown is None else digits(shown.get("title") if re.search("[km]", shown.text) else shown.text)
    )
    name = first(card, ".//*[@itemprop='name']/@content", ".//*[@itemprop='name']/text()")
    lines = card.xpath(f"(.//*[{having('user-details')}])[last()]//text()[normalize-space()]")
    created = first(card, f".//*[{having('relativetime')}]/@title")
    created = created or first(node, ".//time/@datetime", "//*[@itemprop='dateCreated']/@datetime")
    license_url = first(node, ".//@data-se-share-sheet-license-url")
    return {
        "body": content(first(node, ".//div[@itemprop='text']")),
        "score": int(first(node, ".//*[@itemprop='upvoteCount']").text),
        "creation_date": iso(created),
        "last_edit_date": iso(first(node, f".//*[{having('user-action-time')}]/a/span/@title")),
        "user_id": profile(first(card, ".//a[contains(@href, '/users/')]/@href")),
        "author_name": (name or lines[-1 if is_wiki else 0]).strip(),
        "reputation": int(node.get("data-author-reputation") or 0) or reputation if reputation else None,
        "is_community_wiki": is_wiki,
        "stated_license": license_url and "CC BY-SA " + re.search(r"\d\.\d", license_url)[0],
    }


def second_comments(node):
    for item in node.xpath(".//*[self::li or self::tr][starts-with(@id, 'comment-')]"):
        author = first(item, f".//*[{having('comment-user')}]")
        owner = int(item.get("data-comment-owner-id", -1))  # -1 stands for a deleted user here.
        stamp = first(item, f".//*[{having('relativetime-clean')}]/@title")
        yield {
            "comment_id": digits(item.get("id")),
            "parent_comment_id": None,
            "body": content(first(item, ".//*[@itemprop='text']", f".//*[{having('comment-copy')}]")),
            "score": digits(first(item, f".//*[{having('comment-score')}]").text_content()) or 0,
            "creation_date": iso(first(item, ".//*[@itemprop='datePublished']/text()") or stamp),
            "user_id": owner if owner > 0 else profile(author.get("href")),
            "author_name": author.text_content().strip(" ♦\n"),
            "reputation": digits(author.get("title")),
            "stated_license": stamp[-12:] if "CC" in stamp else None,
        }
    entries = [
        entry for data in node.xpath(".//script[@data-role='module-args']/text()") for entry in replies(data)
    ]
    for entry in entries:
        yield {
            "comment_id": entry["id"],
            "parent_comment_id": entry.get("parentCommentId"),
            "body": content_of(entry["htmlBody"]),
            "score": entry["score"],
            "creation_date": iso(entry["postedAt"]),
            "user_id": profile(entry["user"]["url"]) or None,
            "author_name": entry["user"]["displayName"],
            "reputation": None,
            "stated_license": None,
        }


def replies(data):
    found = []
    json.loads(data, object_hook=lambda entry: ("postedAt" in entry and found.append(entry)) or entry)
    return found


def second_question(tree):
    heading = first(tree, "//h1[@itemprop='name']").text_content().strip()
    status = " ".join(tree.xpath(f"//*[{having('js-post-notice')} or {having('question-status')}]//text()"))
    own_status = " ".join(tree.xpath("//*[@id='question']//aside//text()"))
    views = first(
        tree,
        "//@title[starts-with(., 'Viewed ') or starts-with(., 'Visto ')]",
        "//*[@id='qinfo']//tr[2]//b/text()",
    )
    accepted = first(
        tree,
        f"//*[{having('js-accepted-answer-indicator')} and not({having('d-none')})]",
        f"//*[{having('vote-accepted-on')}]",
    )
    closed = heading.endswith(("[closed]", "[duplicate]"))
    reasons = {"already has": "duplicate", "opinion-based": "opinion-based", "on-topic": "off-topic"}
    originals = tree.xpath(f"//*[{having('question-originals-answer-count')}]/preceding-sibling::a[1]/@href")
    return {
        "title": first(tree, "//meta[@property='og:title']/@content"),
        "tags": [
            link.text_content()
            for link in tree.xpath("//*[@id='question']//a[@rel='tag'][not(ancestor::*[@itemprop='text'])]")
        ],
        "view_count": digits(views),
        "view_count_is_exact": True,
        "answers_total": digits(first(tree, "//*[@itemprop='answerCount']/text()", "//@data-answercount")),
        "accepted_answer_id": None
        if accepted is None
        else digits(first(accepted, "ancestor::*[starts-with(@id, 'answer-')]/@id")),
        "is_closed": closed,
        "closed_date": iso(
            first(tree, "//aside//*[starts-with(normalize-space(text()), 'Closed')]/span/@title")
        ),
        "closed_reason": next(
            (reason for words, reason in reasons.items() if closed and words in own_status), None
        ),
        "duplicate_of": [int(address.split("/")[2]) for address in originals],
        "is_locked": "Locked" in own_status,
        "is_protected": bool(re.search("Highly active question|Protected question|protected", status)),
    }


def check(post, expected, where):
    found = {name: getattr(post, name) for name in expected} | {"body": content_of(post.body)}
    if "title" in found:  # Until 2021 the heading curled the quotes that og:title leaves straight.
        found["title"], expected["title"] = (item["title"].translate(STRAIGHT) for item in (found, expected))
    assert found == expected, where


@pytest.mark.parametrize("folder", ["question", "before-2019", "altered", "browser-saved"])
def test_every_field_agrees_with_a_second_reading(real_data, folder):
    for name, html in read_real(real_data, f"{folder}/*").items():
        if name in REFUSED or name in OLDEST:
            continue
        page, tree = parse_page(html), lxml.html.fromstring(html.decode())
        site, question_id = re.match(r"(.+?)-(\d+)-", name).groups()
        assert page.url == identify(html).url == f"https://{site}/questions/{question_id}"
        nodes = tree.xpath("//*[@id='question'] | //div[contains(@itemtype, 'schema.org/Answer')]")
        posts = [post for post in page.posts if post.kind != "comment"]
        assert [post.post_id for post in posts[1:]] == [digits(node.get("id")) for node in nodes[1:]], name
        for post, node in zip(posts, nodes, strict=True):
            check(post, second_post(node) | (second_question(tree) if post.kind == "question" else {}), name)
            comments = {
                item.comment_id: item
                for item in page.posts
                if item.comment_id and item.post_id == post.post_id
            }
            expected = list(second_comments(node))
            assert sorted(comments) == sorted(item["comment_id"] for item in expected), name
            for item in expected:
                check(comments[item["comment_id"]], item, name)
            hidden = digits(first(node, f".//a[{having('js-show-link')}]/b/text()")) or 0
            assert post.comments_total == len(expected) + hidden, name
            assert (post.post_id in page.posts_with_hidden_comments) == bool(hidden), name
            assert post.kind == "question" or post.is_accepted == (
                post.post_id == posts[0].accepted_answer_id
            )


@pytest.mark.parametrize("name", OLDEST)
def test_the_oldest_pages(real_data, name):
    html = read_real(real_data, f"*/{name}")[name]
    page = parse_page(html)
    kinds = Counter(post.kind for post in page.posts)
    assert (page.posts[0].view_count, kinds["answer"], page.posts_with_hidden_comments) == OLDEST[name]
    assert kinds["comment"] == html.count(b'class="comment-copy"')
    assert all(post.author_name and post.creation_date for post in page.posts)


def test_38_of_the_82_served_pages_are_whole(real_data):
    pages = [parse_page(html) for html in read_real(real_data, "question/*").values()]
    complete = [
        page for page in pages if page.posts[0].answers_total == sum(p.kind == "answer" for p in page.posts)
    ]
    assert len(pages) == 82
    assert sum(not page.posts_with_hidden_comments for page in complete) == 38
    assert all(page.has_next_page == (page not in complete) for page in pages)


def test_the_best_known_thread(real_data):
    (html,) = read_real(real_data, "question/stackoverflow.com-11227809-*").values()
    question, *rest = parse_page(html).posts
    assert (question.accepted_answer_id, question.view_count) == (11227902, 1987857)
    assert (question.creation_date, question.user_id, question.author_name) == (
        "2012-06-27T13:51:36Z",
        87234,
        "GManNickG",
    )
    assert "#include &lt;iostream&gt;" in question.body
    assert Counter(post.kind for post in rest if post.post_id != question.post_id) == {
        "answer": 26,
        "comment": 118,
    }


def test_pages_that_are_refused(real_data):
    reasons = {"maintenance": "maintenance", "requests": "rate-limited", "unavailable": "error-page"}
    refused = {
        name: (reasons.get(name.rpartition("-")[2], "challenge"), html)
        for name, html in read_real(real_data, "failure/*").items()
    }
    refused |= {name: (reason, read_real(real_data, f"*/{name}")[name]) for name, reason in REFUSED.items()}
    for name, (reason, html) in refused.items():
        with pytest.raises(PageError) as caught:
            parse_page(html)
        assert caught.value.reason == reason, name


def test_nothing_of_the_browsers_is_left_in_a_body(real_data):
    for name, html in read_real(real_data, "browser-saved/*").items():
        for post in [] if name in REFUSED else parse_page(html).posts:
            assert not re.search(
                r'<(?:span(?! class="math-container">)|button|aside|script)|hljs', post.body
            ), name


def test_listings(real_data):
    pages = {name: (parse_page(html), html) for name, html in read_real(real_data, "listing/*").items()}
    assert len({page.url for page, _ in pages.values()}) == len(pages) - 1  # /questions was saved twice.
    for name, (page, html) in pages.items():
        items = lxml.html.fromstring(html.decode()).xpath("//*[starts-with(@id, 'question-summary')]")
        links = [re.search(r"questions/(\d+)", first(item, ".//h3/a/@href"))[1] for item in items]
        assert [question.question_id for question in page.listed] == list(map(int, links)), name
        for question, item in zip(page.listed, items, strict=True):
            assert question.tags == [tag.text_content() for tag in item.xpath(".//a[@rel='tag']")], name
            assert question.answer_count == int(
                re.search(r"(\d+)\s*(answer|repl)", item.text_content())[1]
            ), name
            shown = iso(first(item, f".//*[{having('relativetime')}]/@title"))
            assert shown in (question.creation_date, question.last_activity_date), name
    page, _ = pages["stackoverflow.com-tagged_pip-2020-2"]
    assert page.url == "https://stackoverflow.com/questions/tagged/pip?tab=votes&page=5"
    assert (page.stated_total, page.page_count, len(page.listed)) == (15639, 313, 50)
