"""The shapes that trainers read, and how a thread's posts fill them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, TypedDict

from stackcorpus.model.posts import PostKind
from stackcorpus.model.record import Answer, Attribution, Contribution, License, Thread
from stackcorpus.network.licenses import license_url
from stackcorpus.release.collection import Collection, KindAndPost, Record, posts_of_thread
from stackcorpus.views.settings import VIEW_NAMES

SOURCE = "stackexchange"


class Credit(TypedDict):
    kind: Annotated[PostKind, "`question`, `answer` or `comment`."]
    link: Annotated[str, "The post's address on the site."]
    score: Annotated[int | None, "Upvotes less downvotes."]
    creation_date: Annotated[str, "When it was posted, in UTC."]
    content_license: Annotated[License, "The post's licence."]
    license_url: Annotated[str, "The licence's text."]
    attribution: Annotated[Attribution, "Whom to credit, as CC BY-SA asks."]
    is_accepted: Annotated[bool, "Whether it is the answer that the asker accepted."]


class Metadata(TypedDict):
    site: Annotated[str, "The site's host."]
    question_id: Annotated[int, "The question's id on this site."]
    url: Annotated[str, "The question's address."]
    title: Annotated[str, "The question's title."]
    tags: Annotated[list[str], "The question's tags."]
    is_closed: Annotated[bool | None, "Whether the question is closed; null when the source cannot say."]
    is_duplicate: Annotated[bool, "Whether it was closed as a duplicate."]
    has_accepted_answer: Annotated[bool, "Whether the asker accepted an answer, in this record or not."]
    view_count: Annotated[int | None, "How often the question was viewed."]
    posts: Annotated[list[Credit], "Every post in the record, in the order of the text."]


PairKind = Literal["question-answer", "title-body", "duplicate-original"]


class RetrievalMetadata(Metadata):
    pair: Annotated[
        PairKind, "What `anchor` and `positive` are. For a duplicate, the rest is the original's."
    ]


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class Document(TypedDict):
    id: Annotated[str, "`site/question_id`."]
    text: Annotated[str, "The thread, with each post inside `<question>`, `<answer>` or `<comment>`."]
    source: Annotated[str, "Always `stackexchange`."]
    metadata: Annotated[Metadata, "Where it is from, and whom to credit."]


class Chat(TypedDict):
    id: Annotated[str, "`site/question_id/answer_id`."]
    messages: Annotated[list[Message], "The question, then its best answer."]
    metadata: Annotated[Metadata, "Where it is from, and whom to credit."]


class Preference(TypedDict):
    id: Annotated[str, "`site/question_id/chosen_id/rejected_id`."]
    prompt: Annotated[list[Message], "The question."]
    chosen: Annotated[list[Message], "The answer with the higher score."]
    rejected: Annotated[list[Message], "The answer with the lower score."]
    metadata: Annotated[Metadata, "Where it is from, and whom to credit."]


class Retrieval(TypedDict):
    id: Annotated[str, "`site/question_id`, then the answer's id, `body`, or the duplicate's id."]
    anchor: Annotated[str, "What is searched for: a question, a title or a duplicate."]
    positive: Annotated[str, "What should be found: the best answer, the body or the original."]
    metadata: Annotated[RetrievalMetadata, "Where it is from, and whom to credit."]


def _credits(record: Record) -> Iterator[KindAndPost]:
    return ((f"{credit['kind']}s", credit) for credit in record["metadata"]["posts"])


VIEWS = {
    name: Collection(name, shape, _credits)
    for name, shape in zip(VIEW_NAMES, (Document, Chat, Preference, Retrieval), strict=True)
}


def document(thread: Thread) -> Document:
    posts = [(kind.removesuffix("s"), post) for kind, post in posts_of_thread(thread)]
    # Tags mark the posts, because authors write headings and rules themselves.
    parts = (
        f"<{kind}>\n{_question(thread) if post is thread else post['body_markdown']}\n</{kind}>"
        for kind, post in posts
    )
    return {
        "id": _id(thread),
        "text": "\n\n".join(parts),
        "source": SOURCE,
        "metadata": _metadata(thread, posts),
    }


def chat(thread: Thread, answer: Answer) -> Chat:
    return {
        "id": _id(thread, answer),
        "messages": [_asking(thread), _answering(answer)],
        "metadata": _metadata(thread, [("question", thread), ("answer", answer)]),
    }


def preference(thread: Thread, chosen: Answer, rejected: Answer) -> Preference:
    return {
        "id": _id(thread, chosen, rejected),
        "prompt": [_asking(thread)],
        "chosen": [_answering(chosen)],
        "rejected": [_answering(rejected)],
        "metadata": _metadata(thread, [("question", thread), ("answer", chosen), ("answer", rejected)]),
    }


def question_and_answer(thread: Thread, answer: Answer) -> Retrieval:
    posts = [("question", thread), ("answer", answer)]
    metadata = _retrieval_metadata("question-answer", thread, posts)
    return Retrieval(
        id=_id(thread, answer), anchor=_question(thread), positive=answer["body_markdown"], metadata=metadata
    )


def title_and_body(thread: Thread) -> Retrieval:
    metadata = _retrieval_metadata("title-body", thread, [("question", thread)])
    return Retrieval(
        id=f"{_id(thread)}/body", anchor=thread["title"], positive=thread["body_markdown"], metadata=metadata
    )


def duplicate_and_original(duplicate: Thread, original: Thread) -> Retrieval:
    posts = [("question", duplicate), ("question", original)]
    return Retrieval(
        id=f"{_id(original)}/{duplicate['question_id']}",
        anchor=_question(duplicate),
        positive=_question(original),
        metadata=_retrieval_metadata("duplicate-original", original, posts),
    )


def texts_of(record: Mapping[str, Any]) -> list[str]:
    """What a model is shown of a record."""
    if "text" in record:
        return [record["text"]]
    if "anchor" in record:
        return [record["anchor"], record["positive"]]
    turns = (value for value in record.values() if isinstance(value, list))
    return [message["content"] for messages in turns for message in messages]


def _id(thread: Thread, *answers: Answer) -> str:
    return "/".join([f"{thread['site']}/{thread['question_id']}", *[str(a["answer_id"]) for a in answers]])


def _question(thread: Thread) -> str:
    return f"{thread['title']}\n\n{thread['body_markdown']}".strip("\n")


def _asking(thread: Thread) -> Message:
    return {"role": "user", "content": _question(thread)}


def _answering(answer: Answer) -> Message:
    return {"role": "assistant", "content": answer["body_markdown"]}


def _retrieval_metadata(
    pair: PairKind, thread: Thread, posts: Iterable[tuple[Any, Contribution]]
) -> RetrievalMetadata:
    return {**_metadata(thread, posts), "pair": pair}


def _metadata(thread: Thread, posts: Iterable[tuple[Any, Contribution]]) -> Metadata:
    return {
        "site": thread["site"],
        "question_id": thread["question_id"],
        "url": thread["link"],
        "title": thread["title"],
        "tags": thread["tags"],
        "is_closed": thread["is_closed"],
        "is_duplicate": bool(thread["duplicate_of"]) or thread["closed_reason"] == "duplicate",
        "has_accepted_answer": thread["accepted_answer_id"] is not None,
        "view_count": thread["view_count"],
        "posts": [
            {
                "kind": kind,
                "link": post["link"],
                "score": post["score"],
                "creation_date": post["creation_date"],
                "content_license": post["content_license"],
                "license_url": license_url(post["content_license"]),
                "attribution": post["attribution"],
                "is_accepted": bool(post.get("is_accepted")),
            }
            for kind, post in posts
        ],
    }
