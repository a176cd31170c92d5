"""Takes out of a thread what `forget` was asked to keep out."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.mathjax import Delimiters, delimiters_of
from stackcorpus.network.sites import site_of
from stackcorpus.threads.links import PATH, without_links
from stackcorpus.threads.names import digest_of, spellings_in, spellings_of, without_names
from stackcorpus.threads.versions import Version

CHANGED_COLUMNS = ("user_id", "author_name", "reputation", "title", "body_markdown", "parent_comment_id")
READ_COLUMNS = (*CHANGED_COLUMNS, "erasure", "is_community_wiki")
_DELETED_ACCOUNT = re.compile(r"user([0-9]{1,18})")  # How the site signs the posts of a deleted account.


def user_of(post: Row) -> int | None:
    if post["user_id"] is None and (former := _DELETED_ACCOUNT.fullmatch(post["author_name"] or "")):
        return int(former[1])
    user_id: int | None = post["user_id"]
    return user_id


@dataclass
class Forgotten:
    """One site's ids."""

    delimiters: Delimiters | None = None  # Of the site's formulas, in which nothing is replaced.
    posts: set[int] = field(default_factory=set)  # Questions and answers share one series of ids.
    comments: set[int] = field(default_factory=set)
    names: dict[int, set[str]] = field(default_factory=dict)  # Users whose name goes, with its digests.
    authors: set[int] = field(default_factory=set)  # Users whose posts go too.
    threads: dict[int, set[int]] = field(default_factory=dict)  # Which of the users have posted in each.

    def add(self, kind: str, item: int, name_digests: Collection[str] = ()) -> None:
        if kind.startswith("user"):
            self.names.setdefault(item, set()).update(name_digests)
            self.authors.update([item] if kind == "user-posts" else [])
        else:
            (self.comments if kind == "comment" else self.posts).add(item)

    def signer_of(self, post: Row) -> int | None:
        """Without an id the name alone must tell: on a community wiki post, or where the user had posted.

        That may be a namesake, so it is reason enough to unsign a post, but never to remove one.
        """
        if (user := user_of(post)) is not None or not post["author_name"]:
            return user
        users = self.names if post["is_community_wiki"] else self.threads.get(post["question_id"], ())
        return next((user for user in users if digest_of(post["author_name"]) in self.names[user]), None)

    def covers(self, post: Row) -> bool:
        if user_of(post) in self.authors:
            return True
        return (
            post["comment_id"] in self.comments
            if post["kind"] == "comment"
            else post["post_id"] in self.posts
        )

    def covered(self, thread: list[Row]) -> list[Row]:
        """The posts and pages that are forgotten, or stand under a post that is, also a damaged one.

        An erased row is among them even without a request, but another copy of its post is not.
        """
        questions = (row for row in thread if row["kind"] == "question")
        if thread[0]["question_id"] in self.posts or any(map(self.covers, questions)):
            return thread
        answers = {row["post_id"] for row in thread if row["kind"] == "answer" and self.covers(row)}
        return [
            row
            for row in thread
            if row["post_id"] in answers
            or row["post_id"] in self.posts
            or self.covers(row)
            or row.get("erasure") == "post"
        ]


@dataclass
class Requests:
    """All that a lake has been asked to forget."""

    sites: dict[str, Forgotten] = field(default_factory=dict)
    math_sites: Collection[str] = ()

    @classmethod
    def of_rows(cls, rows: Iterable[Row], math_sites: Collection[str] = ()) -> "Requests":
        """From the `forgotten` table."""
        requests = cls(math_sites=math_sites)
        for row in rows:
            forgotten = requests.sites.setdefault(row["site"], requests.of(row["site"]))
            forgotten.add(row["kind"], row["id"], row.get("name_digests") or ())
            forgotten.posts.update(row.get("post_ids") or ())
            forgotten.comments.update(row.get("comment_ids") or ())
            for thread in row.get("thread_ids") or ():
                forgotten.threads.setdefault(thread, set()).add(row["id"])
        return requests

    def of(self, site: str) -> Forgotten:
        return self.sites.get(site) or Forgotten(delimiters_of(site, self.math_sites))

    def summary(self) -> list[object]:
        """Equal for equal requests, in whatever order they were added."""
        return [
            (
                site,
                *map(sorted, (of.posts, of.comments, of.authors)),
                *(
                    sorted((key, sorted(values)) for key, values in by.items())
                    for by in (of.names, of.threads)
                ),
            )
            for site, of in sorted(self.sites.items())
        ]

    def has(self, site: str | None, kind: str, item: int) -> bool:
        """`kind` is a word of an address or of the markup, such as `q`, `users` or `answer`."""
        if (forgotten := self.sites.get(site or "")) is None:
            return False
        return item in {"u": forgotten.names, "c": forgotten.comments}.get(kind[0], forgotten.posts)

    def without_links(self, body: str, site: str) -> str:
        """On any site: a meta links to its main site's profiles and questions."""
        named = re.findall(PATH, body)
        if not any(self.has(other, kind, int(item)) for kind, item in named for other in self.sites):
            return body
        return without_links(body, self.of(site).delimiters, self._is_linked)

    def _is_linked(self, address: str) -> bool:
        kind, item = re.findall(PATH, address)[0]
        return self.has(site_of(address), kind, int(item))


def remove_posts(version: Version, covered: Collection[int]) -> None:
    """`covered` has the `id` of each row to take out. An answer takes its comments with it."""
    for answer_id in [key for key, answer in version.answers.items() if id(answer) in covered]:
        del version.answers[answer_id]
        version.removed_answers += 1
    for post_id, comments in version.comments.items():
        kept = version.comments[post_id] = {
            key: post for key, post in comments.items() if id(post) not in covered
        }
        gone = comments.keys() - kept.keys()
        version.removed_comments[post_id] = version.removed_comments.get(post_id, 0) + len(gone)
        for reply in kept.values():
            if reply["parent_comment_id"] in gone:
                reply["parent_comment_id"] = None


def remove_names(posts: list[Row], forgotten: Forgotten, body: str = "body_markdown") -> None:
    """Unsign the users' posts, and take their names out of what others in this thread wrote."""
    spellings: set[str] = set()
    users = forgotten.threads.get(posts[0]["question_id"], ()) if posts else ()
    digests = {digest for user in users for digest in forgotten.names[user]}
    for post in posts:
        if (user := forgotten.signer_of(post)) is not None and user in forgotten.names:
            spellings |= spellings_of(post["author_name"] or "")
            digests |= forgotten.names[user]
            post.update(user_id=None, author_name=None, reputation=None)
    for post in posts if spellings or digests else ():
        for column in ("title", body):
            if text := post[column]:
                text = without_names(text, forgotten.delimiters, spellings | spellings_in(text, digests))
                # Only Markdown needs the backslash that keeps a placeholder from starting a link.
                post[column] = (
                    text if column == "body_markdown" else text.replace(f"{DELETED_USER}\\", DELETED_USER)
                )
