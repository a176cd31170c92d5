"""One question as the Stack Exchange API gives it: a JSON object, with its answers and comments inside."""

import json
import re
from dataclasses import asdict
from html import unescape
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from stackcorpus.model.posts import Post, PostKind
from stackcorpus.network.sites import site_of
from stackcorpus.network.urls import question_url, target_of
from stackcorpus.pages.document import MAX_SIZE
from stackcorpus.pages.model import Identity, Move, Page, PageError, Reason
from stackcorpus.pages.notices import closed_reason_of
from stackcorpus.pages.values import time_of_epoch


def _without_half_characters(value: Any) -> Any:
    """JSON can hold half of an emoji, as in a name that was cut short. UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value


_SURROGATE = re.compile("[\ud800-\udfff]")
_Number = Annotated[int, Field(gt=-(10**18), lt=10**18)]
_Seconds = Annotated[int, Field(ge=0, lt=10**10)]
_Unicode = Annotated[str, BeforeValidator(_without_half_characters)]
_Text = Annotated[_Unicode, AfterValidator(unescape)]  # The API escapes plain text as HTML.


class _User(BaseModel):
    user_id: _Number | None = None
    link: str = ""
    display_name: _Text = ""
    reputation: _Number | None = None


class _Contribution(BaseModel):
    body: _Unicode
    creation_date: _Seconds
    score: _Number | None = None
    owner: _User | None = None
    content_license: str | None = None


class _Comment(_Contribution):
    comment_id: _Number


class _Commented(_Contribution):
    last_edit_date: _Seconds | None = None
    community_owned_date: _Seconds | None = None
    comment_count: _Number | None = None
    comments: list[_Comment] = Field(default_factory=list)  # The API leaves an empty list out.


class _Answer(_Commented):
    answer_id: _Number
    is_accepted: bool | None = None


class _Original(BaseModel):
    question_id: _Number


class _Closure(BaseModel):
    original_questions: list[_Original] = Field(default_factory=list)


class _Site(BaseModel):
    site_url: str = ""


class _Migration(BaseModel):
    question_id: _Number | None = None
    other_site: _Site = _Site()


class _Address(BaseModel):
    question_id: _Number
    link: str = ""


class _Question(_Address, _Commented):
    title: _Text
    answer_count: _Number
    answers: list[_Answer] = Field(default_factory=list)
    tags: list[_Text] = Field(default_factory=list)
    view_count: _Number | None = None
    accepted_answer_id: _Number | None = None
    closed_date: _Seconds | None = None
    closed_reason: _Text = ""
    closed_details: _Closure = _Closure()
    protected_date: _Seconds | None = None
    locked_date: _Seconds | None = None
    migrated_to: _Migration | None = None


def api_question_in(content: str | bytes) -> dict[str, Any] | None:
    """None if the content is anything else, such as HTML."""
    if content[:64].lstrip()[:1] not in ("{", b"{") or len(content) > MAX_SIZE:
        return None
    try:
        item: dict[str, Any] = json.loads(content)
    except ValueError:
        return None
    return item if "question_id" in item else None


def identify_api_question(item: dict[str, Any], url: str | None = None) -> Identity:
    if "answer_id" in item:
        raise PageError("unsupported-markup", "the API's reply lists answers, not questions")
    address = _validated(_Address, item)
    site = site_of(address.link) or site_of(url or "")
    if site is None:
        raise PageError("unknown-address", "the API's question has no `link` to a site of the network")
    key = question_url(site, address.question_id)
    return Identity(kind="question", site=site, url=key, question_id=address.question_id)


def read_api_question(item: dict[str, Any], url: str | None = None) -> Page:
    """Read one of a reply's `items`, or raise `PageError`."""
    identity, question = identify_api_question(item, url), _validated(_Question, item)
    page = Page(source="api", **asdict(identity))
    _read_status(question, _add(page, "question", question.question_id, question))
    for answer in question.answers:
        _add(page, "answer", answer.answer_id, answer).is_accepted = answer.is_accepted
    if moved := question.migrated_to:
        page.moved = Move("migrated", site_of(moved.other_site.site_url), moved.question_id)
    return page


def _validated[Model: BaseModel](model: type[Model], item: dict[str, Any]) -> Model:
    try:
        return model.model_validate(item)
    except ValidationError as error:
        fault = error.errors()[0]
    field = ".".join(part for part in fault["loc"] if isinstance(part, str))
    if fault["type"] != "missing":
        raise PageError("unsupported-markup", f"the API's question has a `{field}` of an unknown form")
    reason: Reason = "no-body" if field.endswith("body") else "missing-field"
    raise PageError(reason, f"the API's reply has no `{field}`; ask with a filter that includes it")


def _add(page: Page, kind: PostKind, post_id: int, given: _Commented) -> Post:
    post = _post(kind, post_id, given)
    post.last_edit_date = _time(given.last_edit_date)
    post.is_community_wiki = given.community_owned_date is not None
    post.comments_total = given.comment_count
    page.posts += [post, *(_post("comment", post_id, each, each.comment_id) for each in given.comments)]
    if len(given.comments) < (given.comment_count or 0):
        page.posts_with_hidden_comments.append(post_id)
    return post


def _post(kind: PostKind, post_id: int, given: _Contribution, comment_id: int | None = None) -> Post:
    owner = given.owner or _User()
    account = owner.user_id or _user_of_profile(owner.link)
    return Post(
        kind,
        post_id,
        given.body,
        given.score,
        _time(given.creation_date),
        user_id=account,
        author_name=owner.display_name or None,
        reputation=owner.reputation if account else None,
        stated_license=given.content_license,
        comment_id=comment_id,
    )


def _user_of_profile(link: str) -> int | None:
    """A filter may leave out a user's id and keep the link."""
    profile = target_of(link)
    return profile.id if profile and profile.kind == "user" else None


def _read_status(given: _Question, post: Post) -> None:
    post.title, post.tags = given.title, given.tags
    post.view_count = given.view_count
    post.view_count_is_exact = None if given.view_count is None else True
    post.answers_total, post.accepted_answer_id = given.answer_count, given.accepted_answer_id
    post.is_closed, post.closed_date = given.closed_date is not None, _time(given.closed_date)
    post.is_protected, post.protected_date = given.protected_date is not None, _time(given.protected_date)
    post.is_locked, post.locked_date = given.locked_date is not None, _time(given.locked_date)
    post.duplicate_of = [original.question_id for original in given.closed_details.original_questions]
    if post.is_closed and (words := given.closed_reason.lower()):
        post.closed_reason = (
            "duplicate" if post.duplicate_of or "duplica" in words else closed_reason_of(words)
        )


def _time(seconds: int | None) -> str | None:
    return None if seconds is None else time_of_epoch(seconds)
