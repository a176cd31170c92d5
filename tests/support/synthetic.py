"""Seeded sites of any size, for the stand-in server and the dump writer."""

import random
from datetime import UTC, datetime
from itertools import count

from stackcorpus.demo.model import Comment, Post, Thread, User
from support.website import Site

USERS = [User(n, f"Sample User {n}", 37 * n * n) for n in range(1, 40)] + [User(None, "user404")]
TAGS = ["c++", "c#", ".net", *(f"topic-{n}" for n in range(17))]
_FIRST, _LAST = 1_220_000_000, 1_760_000_000  # 2008 to 2025


def moment(epoch):
    return datetime.fromtimestamp(epoch, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def synthetic_site(threads, host="cooking.stackexchange.com", *, seed=0, long_every=50, **site_fields):
    """Ids rise with time, from 1, and answers take ids between the questions'.

    Every `long_every`th thread has 31 to 65 answers (0: none has). One post in 20 has hidden comments.
    """
    chance = random.Random(f"{seed} {host}")
    post_ids, comment_ids = count(1), count(1)

    def post(epoch):
        number = next(post_ids)
        comments = [
            Comment(
                id=next(comment_ids),
                text=f"Remark {n} on `post_{number}`.",
                author=chance.choice(USERS),
                created=moment(epoch + 60 * (n + 1)),
                score=chance.randrange(4),
            )
            for n in range(chance.randint(6, 9) if chance.random() < 0.05 else chance.randrange(3))
        ]
        return {
            "id": number,
            "body": f"<p>Sample post {number}.</p>\n<pre><code>if (n &lt; {number}) n++;\n</code></pre>",
            "author": chance.choice(USERS),
            "created": moment(epoch),
            "score": chance.randint(-2, 30),
            "comments": comments,
        }

    site = Site(host=host, name=host.split(".")[0].title(), **site_fields)
    for index in range(threads):
        epoch = _FIRST + (_LAST - _FIRST) * index // threads
        thread = Thread(
            **post(epoch),
            title=f"Sample question {index + 1}",
            tags=chance.sample(TAGS, chance.randint(1, 3)),
            views=chance.randint(1, 50_000),
        )
        is_long = long_every and (index + 1) % long_every == 0
        answers = chance.randint(31, 65) if is_long else chance.randrange(4)
        thread.answers = [Post(**post(epoch + 10 * (n + 1))) for n in range(answers)]
        if thread.answers and chance.random() < 0.5:
            thread.accepted_id = chance.choice(thread.answers).id
        site.add(thread)
    return site
