"""The three shapes that trainers read, and how a thread's posts fill them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, TypedDict

from stackcorpus.model.posts import PostKind
from stackcorpus.model.record import Answer, Attribution, Contribution, License, Thread
from stackcorpus.network.licenses import license_url
from stackcorpus.release.collection import Collection, KindAndPost, Record, posts_of_thread

SOURCE = "stackexchange"


class Credit(TypedDict):
    kind: Annotated[PostKind, "`question`, `answer` or `comment`."]
    link: Annotated[str, "The post's address on the site."]
    score: Annotated[int | None, "Upvotes less downvotes."]
    creation_date: Annotated[str, "When it was posted, in UTC."]
    content_license: Annotated[License, "The post's licence."]
    license_url: Annotated[str, "The licence's text."]
    attribution: Annotated[Attribution, "Whom to credit, as CC BY-SA asks."]


class Metadata(TypedDict):
    site: Annotated[str, "The site's host."]
    question_id: Annotated[int, "The question's id on this site."]
    url: Annotated[str, "The question's address."]
    title: Annotated[str, "The question's title."]
    tags: Annotated[list[str], "The question's tags."]
    posts: Annotated[list[Credit], "Every post in the record, in the order of the text."]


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


def _credits(record: Record) -> Iterator[KindAndPost]:
    return ((f"{credit['kind']}s", credit) for credit in record["metadata"]["posts"])


VIEWS = {
    name: Collection(name, shape, _credits)
    for name, shape in (("pretrain", Document), ("sft", Chat), ("preference", Preference))
}


def document(thread: Thread) -> Document:
    posts = [(kind.removesuffix("s"), post) for kind, post in posts_of_thread(thread)]
    # Not headings or rules, which authors write themselves. Their prose never holds a bare tag.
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


def texts_of(record: Mapping[str, Any]) -> list[str]:
    """What a model is shown of a record."""
    if "text" in record:
        return [record["text"]]
    turns = (value for value in record.values() if isinstance(value, list))
    return [message["content"] for messages in turns for message in messages]


def _id(thread: Thread, *answers: Answer) -> str:
    return "/".join(map(str, [thread["site"], thread["question_id"], *(a["answer_id"] for a in answers)]))


def _question(thread: Thread) -> str:
    return f"{thread['title']}\n\n{thread['body_markdown']}".strip("\n")


def _asking(thread: Thread) -> Message:
    return {"role": "user", "content": _question(thread)}


def _answering(answer: Answer) -> Message:
    return {"role": "assistant", "content": answer["body_markdown"]}


def _metadata(thread: Thread, posts: Iterable[tuple[Any, Contribution]]) -> Metadata:
    return {
        "site": thread["site"],
        "question_id": thread["question_id"],
        "url": thread["link"],
        "title": thread["title"],
        "tags": thread["tags"],
        "posts": [
            {
                "kind": kind,
                "link": post["link"],
                "score": post["score"],
                "creation_date": post["creation_date"],
                "content_license": post["content_license"],
                "license_url": license_url(post["content_license"]),
                "attribution": post["attribution"],
            }
            for kind, post in posts
        ],
    }
