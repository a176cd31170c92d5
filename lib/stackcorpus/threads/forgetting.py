"""Takes out of a thread what `forget` was asked to keep out."""

import re
from dataclasses import dataclass, field

from stackcorpus.model.arrow_rows import Row
from stackcorpus.threads.names import without_names
from stackcorpus.threads.versions import Version

CHANGED_COLUMNS = ("user_id", "author_name", "reputation", "body_markdown", "parent_comment_id")
_DELETED_ACCOUNT = re.compile(r"user([0-9]{1,18})")  # How the site signs the posts of a deleted account.


@dataclass
class Forgotten:
    """One site's ids."""

    questions: set[int] = field(default_factory=set)
    answers: set[int] = field(default_factory=set)
    comments: set[int] = field(default_factory=set)
    names: set[int] = field(default_factory=set)  # Users whose name goes.
    authors: set[int] = field(default_factory=set)  # Users whose posts go too.

    def add(self, kind: str, item: int) -> None:
        sets = {"question": self.questions, "answer": self.answers, "comment": self.comments}
        if kind in sets:
            sets[kind].add(item)
        else:
            self.names.add(item)
            self.authors.update([item] if kind == "user-posts" else [])

    def covers(self, post: Row) -> bool:
        if _user_of(post) in self.authors:
            return True
        if post["kind"] == "comment":
            return post["comment_id"] in self.comments
        # The site's /q/ and /a/ addresses each take the id of either kind of post.
        return post["post_id"] in self.questions or post["post_id"] in self.answers


def remove_posts(version: Version, forgotten: Forgotten) -> list[Row]:
    """Returns what it took out. An answer takes its comments with it."""
    removed: list[Row] = []
    for answer_id in [key for key, answer in version.answers.items() if forgotten.covers(answer)]:
        removed += [version.answers.pop(answer_id), *version.comments.pop(answer_id, {}).values()]
        version.removed_answers += 1
    for post_id, comments in version.comments.items():
        gone = {key for key, comment in comments.items() if forgotten.covers(comment)}
        removed += [comments.pop(key) for key in gone]
        version.removed_comments[post_id] = version.removed_comments.get(post_id, 0) + len(gone)
        for reply in comments.values():
            if reply["parent_comment_id"] in gone:
                reply["parent_comment_id"] = None
    return removed


def remove_names(posts: list[Row], forgotten: Forgotten) -> None:
    """Unsign the users' posts, and take their names out of what others in this thread wrote."""
    signed = [post for post in posts if _user_of(post) in forgotten.names]
    names = {post["author_name"] for post in signed if post["author_name"]}
    for post in signed:
        post.update(user_id=None, author_name=None, reputation=None)
    for post in posts:
        body = post["body_markdown"]
        if body and (names or "/u" in body):
            post["body_markdown"] = without_names(body, post["site"], names, forgotten.names)


def _user_of(post: Row) -> int | None:
    if post["user_id"] is None and (former := _DELETED_ACCOUNT.fullmatch(post["author_name"] or "")):
        return int(former[1])
    user_id: int | None = post["user_id"]
    return user_id
