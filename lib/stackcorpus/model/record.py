"""The record, declared once: the Spark schema, the JSON Schema, the card and the docs derive from it."""

from typing import Annotated, Literal, TypedDict

from stackcorpus.model.posts import ClosedReason, Source

DELETED_USER = "[deleted]"
TIME_PATTERN = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$"

# In an Annotated hint, the text describes the field. A field whose name ends in `_date` fits TIME_PATTERN.
License = Literal["CC BY-SA 2.5", "CC BY-SA 3.0", "CC BY-SA 4.0"]
LicenseSource = Literal["stated", "history", "dates"]


class AnyText(str):
    """Text that is not taken for a time, whatever its field is called."""


class Owner(TypedDict):
    user_id: Annotated[
        int | None, "The account's id; null if it is deleted, or a community wiki post does not link to it."
    ]
    display_name: Annotated[
        str | None, "`[deleted]` for a deleted account; null if the source gives no name."
    ]
    reputation: Annotated[int | None, "At the time of the snapshot; null when the source does not give it."]


class Attribution(TypedDict):
    name: Annotated[str | None, "The author's name as the source still shows it, also without an account."]
    url: Annotated[str | None, "The author's profile; null when there is no account."]


class Contribution(TypedDict):
    link: Annotated[str, "Its address on the site."]
    score: Annotated[int | None, "Upvotes less downvotes."]
    creation_date: Annotated[str, "When it was posted, in UTC."]
    content_license: Annotated[License, "The licence of its current revision."]
    license_source: Annotated[
        LicenseSource,
        "How the licence is known: `stated` by the source, from the edit `history`, or from its `dates`.",
    ]
    owner: Annotated[Owner, "The account that posted it."]
    attribution: Annotated[Attribution, "Whom to credit, as CC BY-SA asks."]
    body_markdown: Annotated[str, "The body, converted to Markdown. Code and LaTeX are unchanged."]


class CommentIds(TypedDict):
    comment_id: Annotated[int, "The comment's id on this site."]
    parent_comment_id: Annotated[int | None, "The comment that it replies to, where comments are threaded."]


class Comment(CommentIds, Contribution):
    pass


class Commented(Contribution):
    last_edit_date: Annotated[str | None, "When it was last edited; null if it never was."]
    is_community_wiki: Annotated[bool | None, "Whether the community owns it."]
    comments_total: Annotated[
        int | None, "How many comments the source counts. Null in a partial thread if unknown."
    ]
    comments_included: Annotated[int, "How many of them are in `comments`."]
    comments: Annotated[list[Comment], "By time, then by id."]


class AnswerIds(TypedDict):
    answer_id: Annotated[int, "The answer's id on this site."]
    is_accepted: Annotated[bool, "Whether the asker accepted it."]


class Answer(AnswerIds, Commented):
    pass


class QuestionIds(TypedDict):
    site: Annotated[str, "The site's host."]
    question_id: Annotated[int, "The question's id on this site."]
    title: Annotated[str, "Plain text, without `[closed]` or `[duplicate]`."]
    tags: Annotated[list[str], "In the site's order."]


class Thread(QuestionIds, Commented):
    view_count: Annotated[int | None, "Views up to the snapshot."]
    view_count_is_exact: Annotated[bool | None, "False when the source gave only a rounded figure."]
    answer_count: Annotated[int, "How many answers the source says it has."]
    accepted_answer_id: Annotated[int | None, "The answer that the asker accepted."]
    is_answered: Annotated[bool, "An answer is accepted or scores above zero. Not the same as having one."]
    is_closed: Annotated[bool | None, "Whether it was closed at the snapshot."]
    closed_date: Annotated[str | None, "When it was closed."]
    closed_reason: Annotated[ClosedReason | None, "Why it was closed."]
    duplicate_of: Annotated[list[int], "The questions that it was closed as a duplicate of."]
    is_protected: Annotated[bool | None, "Whether it was protected; null when the source cannot say."]
    protected_date: Annotated[str | None, "When it was protected. Pages since 2020 do not say."]
    is_locked: Annotated[bool | None, "Any lock on the question or its comments; null when unknown."]
    locked_date: Annotated[str | None, "When it was locked. Pages since 2020 do not say."]
    answers_total: Annotated[int, "The same as `answer_count`."]
    answers_included: Annotated[int, "How many of them are in `answers`."]
    answers: Annotated[list[Answer], "The accepted one first, then by score, then by id."]
    source: Annotated[Source, "What the thread was read from. No thread mixes sources."]
    snapshot_date: Annotated[str | None, "When the source was captured."]
