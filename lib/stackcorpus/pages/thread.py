"""A question's page, or a further page of its answers."""

from selectolax.lexbor import LexborNode

from stackcorpus.model.posts import Post
from stackcorpus.pages.body import authors_html
from stackcorpus.pages.comments import read_comments
from stackcorpus.pages.document import Document
from stackcorpus.pages.failures import missing
from stackcorpus.pages.model import Page, PageError
from stackcorpus.pages.notices import read_status
from stackcorpus.pages.signature import read_signature
from stackcorpus.pages.values import attribute, classes, exact_count, integer, rounded_count, text, utc_time

QUESTION = "#question"
ANSWER = ".answer"
HEADING = "#question-header h1 a"
PAGER = ".pager-answers"

_FACTS = "#question-header + div"
_OLD_FACTS = "#qinfo td + td p, .module > .label-key > b"
_TAG = ".post-taglist a:is(.post-tag, .s-tag)"
_ANSWERS = "#answers"
_ANSWER_COUNT = "#answers-header h2"
_STATED_ANSWER_COUNT = "[itemprop=answerCount]"
_ACCEPTED = "accepted-answer"
_DELETED = "deleted-answer"  # On questions too. Only privileged users see such posts.

_BODY = ".js-post-body, .post-text"
_SCORE = ".js-vote-count, .vote-count-post"
_CREATED = "time[itemprop=dateCreated]"
_LICENSE = "data-se-share-sheet-license-name"


def read_thread(document: Document, page: Page) -> None:
    node, heading = document.find(QUESTION), document.find(HEADING) or document.find("#question-header h1")
    if node is None or page.question_id is None:
        raise PageError("unsupported-markup", "the question is in an unknown layout")
    if _DELETED in classes(node):
        raise PageError("not-found", "the page shows a deleted question")

    question = Post("question", page.question_id, "", None, None, title=text(heading))
    if not question.title:
        raise missing("title", question.post_id)
    question.tags = [text(tag) for tag in node.css(_TAG)]
    question.answers_total = _answer_count(document, question.post_id)
    _read_facts(document, question)
    read_status(document, page, question)
    _read_post(node, question, page)

    answers = document.tree.css(ANSWER)
    if not answers and document.find(f"{_ANSWERS} :is({_BODY})"):
        raise PageError("unsupported-markup", "the answers are in an unknown layout")
    for node in answers:
        marks = classes(node)
        if _DELETED in marks:  # Whoever sees a deleted answer also sees it counted.
            question.answers_total = max(question.answers_total - 1, 0)
        else:
            answer = _new_answer(node, is_accepted=_ACCEPTED in marks)
            _read_post(node, answer, page)
            if answer.is_accepted:
                question.accepted_answer_id = answer.post_id


def _new_answer(node: LexborNode, is_accepted: bool) -> Post:
    answer_id = integer(attribute(node, "data-answerid") or attribute(node, "id").removeprefix("answer-"))
    if answer_id is None:
        raise PageError("missing-field", "an answer has no id")
    created = utc_time(attribute(node.css_first(_CREATED), "datetime"))
    return Post("answer", answer_id, "", None, created, is_accepted=is_accepted)


def _read_post(node: LexborNode, post: Post, page: Page) -> None:
    body = node.css_first(_BODY)
    if body is None:
        raise missing("body", post.post_id)
    post.body = authors_html(body)
    if not post.body:
        raise missing("body", post.post_id)
    # With the body gone, later searches are shorter, and cannot land on something that the author wrote.
    body.remove(recursive=False)

    votes = node.css_first(_SCORE)
    post.score = integer(attribute(votes, "data-value") or attribute(node, "data-score") or text(votes))
    post.stated_license = attribute(node.css_first(f"[{_LICENSE}]"), _LICENSE) or None
    comments, hidden = read_comments(node, post.post_id)
    read_signature(node, post)
    if post.creation_date is None:
        raise missing("creation date", post.post_id)

    post.comments_total = len(comments) + hidden
    page.posts += [post, *comments]
    if hidden:
        page.posts_with_hidden_comments.append(post.post_id)


def _answer_count(document: Document, question_id: int) -> int:
    heading = document.find(_ANSWER_COUNT)
    written = attribute(heading, "data-answercount") or text(document.find(_STATED_ANSWER_COUNT))
    count = exact_count(written or text(heading))
    if count is None and heading and not text(heading) and not document.find(ANSWER):
        return 0  # Old pages leave the heading blank.
    if count is None:
        raise missing("number of answers", question_id)
    return count


def _read_facts(document: Document, question: Post) -> None:
    """Asked, active and viewed: the row under the heading, or until 2019 the sidebar."""
    row = document.find(_FACTS)
    created = row.css_first(_CREATED) if row and row.id != "mainbar" else None
    cells = list(row.iter()) if row and created else document.tree.css(_OLD_FACTS)
    question.creation_date = utc_time(attribute(created, "datetime"))
    for cell in cells:
        title = attribute(cell, "title")
        if asked := utc_time(title):
            question.creation_date = question.creation_date or asked
        elif question.view_count is None and not cell.css_first("a, time"):
            exact = exact_count(title or text(cell))
            question.view_count = rounded_count(title or text(cell)) if exact is None else exact
            question.view_count_is_exact = None if question.view_count is None else exact is not None
