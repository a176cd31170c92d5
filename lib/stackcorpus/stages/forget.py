"""`forget` lists what must stay out of releases. Assembly applies the list, so no refetch undoes it."""

from collections import Counter, defaultdict
from typing import NamedTuple

from stackcorpus.errors import UsageError
from stackcorpus.lake import Lake, open_lake
from stackcorpus.lake.forgotten import store_requests, stored_requests
from stackcorpus.lake.locking import holding
from stackcorpus.model.arrow_rows import Row
from stackcorpus.network.urls import USER_PATH, post_url, target_of
from stackcorpus.progress import counted
from stackcorpus.stages.matching import threads_touching, with_what_users_wrote
from stackcorpus.stages.settings import ConversionSettings, ForgetSettings
from stackcorpus.stages.update import posts_are_current, update_posts
from stackcorpus.tables import FORGOTTEN, POSTS, RAW_DUMPS
from stackcorpus.threads.forgetting import Requests, user_of

_WHAT_GOES = {
    "question": "the thread of question",
    "answer": "answer",
    "comment": "comment",
    "user": "the name of user",
    "user-posts": "the name and posts of user",
}
_NARROW = (
    "site",
    "question_id",
    "kind",
    "post_id",
    "comment_id",
    "user_id",
    "author_name",
    "is_community_wiki",
)


class Match(NamedTuple):
    request: Row  # With the kind that the post really is.
    posts: Counter[str]  # By kind. For a name, those that bear it.
    is_known: bool


def run_forget(settings: ForgetSettings) -> None:
    lake = open_lake(settings)
    if settings.list:
        print("\n".join(map(_listed, stored_requests(lake))) or "Nothing is forgotten.")
        return
    asked = [
        dict.fromkeys(FORGOTTEN.schema.names)
        | {
            "site": t.site,
            "kind": "user-posts" if settings.posts and t.kind == "user" else t.kind,
            "id": t.id,
        }
        for t in dict.fromkeys(filter(None, map(target_of, settings.urls)))
    ]
    with holding(lake, "forget"):
        if settings.undo:
            _undo(lake, asked)
        else:
            _forget(lake, asked, settings.allow_unknown)


def _forget(lake: Lake, asked: list[Row], allow_unknown: bool) -> None:
    matches, is_current = _matches(lake, asked), posts_are_current(lake)
    # Converting can take hours, so a takedown waits for it only when it has to.
    if not is_current and not all(match.posts for match in matches):
        update_posts(lake, ConversionSettings())
        matches, is_current = _matches(lake, asked), True
    if not allow_unknown and (unknown := [m.request for m in matches if not m.is_known]):
        sites = {row.site for row in lake.read(POSTS).select("site").distinct().collect()}
        lacks = ("no such " + _noun(r) if r["site"] in sites else "nothing of that site" for r in unknown)
        lines = (f"{_address(r)}: the lake has {what}." for r, what in zip(unknown, lacks, strict=True))
        remedy = "Nothing was recorded. Check the address, or pass --allow-unknown to forget it in advance."
        raise UsageError("\n".join([*lines, remedy]))

    rows = {_key(row): row for row in (*(match.request for match in matches), *stored_requests(lake))}
    store_requests(lake, with_what_users_wrote(lake, list(rows.values())))
    for request, match in zip(asked, matches, strict=True):
        print(_outcome(request, match))
    if not is_current:
        print("The counts are from the last build. Posts that have come in since are left out too.")
    print("Earlier releases still have the data. So does the lake, until `clean --erase-forgotten`.")


def _matches(lake: Lake, asked: list[Row]) -> list[Match]:
    rows = threads_touching(lake.read(POSTS), Requests.of_rows(asked)).select("thread", *_NARROW).distinct()
    threads: dict[str, dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows.toArrow().to_pylist():
        threads[row["site"]][row["thread"]].append(row)
    return [_match(lake, request, list(threads[request["site"]].values())) for request in asked]


def _match(lake: Lake, request: Row, threads: list[list[Row]]) -> Match:
    forgotten = Requests.of_rows([request]).of(request["site"])
    if request["kind"] == "user":
        rows = [row for thread in threads for row in thread if user_of(row) == request["id"]]
    else:
        rows = [row for thread in threads for row in forgotten.covered(thread)]
    posts = {(row["kind"], row["comment_id"] or row["post_id"]) for row in rows if row["kind"]}
    if request["kind"] in ("question", "answer"):
        # The site's /q/ and /a/ addresses each take the id of either kind of post.
        kinds = [kind for kind in ("question", "answer") if (kind, request["id"]) in posts]
        request = request | {"kind": kinds[0] if kinds else request["kind"]}
    return Match(request, Counter(kind for kind, _ in posts), bool(rows) or _is_dumped_user(lake, request))


def _is_dumped_user(lake: Lake, request: Row) -> bool:
    dumps = lake.read(RAW_DUMPS)
    is_it = (dumps.dump_table == "Users") & (dumps.site == request["site"]) & (dumps.id == request["id"])
    return _noun(request) == "user" and not dumps.where(is_it).isEmpty()


def _outcome(asked: Row, match: Match) -> str:
    kind, item = match.request["kind"], match.request["id"]
    counts = ", ".join(counted(n, k) for k in ("question", "answer", "comment") if (n := match.posts[k]))
    amount = f"{'on ' * (kind == 'user')}{counts}" if counts else "no post in the lake yet"
    really = f"{item} is {'an answer' if kind == 'answer' else 'a question'}. " * (kind != asked["kind"])
    return f"{_address(asked)}: {really}Later releases leave out {_WHAT_GOES[kind]} {item} ({amount})."


def _undo(lake: Lake, asked: list[Row]) -> None:
    stored = stored_requests(lake)
    if missing := [r for r in asked if _subject(r) not in map(_subject, stored)]:
        raise UsageError(f"{_address(missing[0])} is not forgotten. `forget --list` shows what is.")
    undone = [row for row in stored if _subject(row) in map(_subject, asked)]
    store_requests(lake, [row for row in stored if row not in undone])
    for row in undone:
        when = "a newer dump or fetch, since it was erased" if row["erased_at"] else "the next build"
        print(f"{_address(row)} is no longer forgotten. It comes back with {when}.")


def _listed(row: Row) -> str:
    state = f"erased on {row['erased_at'][:10]}" if row["erased_at"] else "not erased"
    return f"{_address(row)}  {_WHAT_GOES[row['kind']]} {row['id']}, {state}"


def _key(row: Row) -> tuple[str, str, int]:
    return row["site"], row["kind"], row["id"]


def _subject(row: Row) -> tuple[str, str, int]:
    return row["site"], _noun(row), row["id"]


def _noun(row: Row) -> str:
    return {"comment": "comment", "user": "user", "user-posts": "user"}.get(row["kind"], "post")


def _address(row: Row) -> str:
    if _noun(row) == "user":
        return f"https://{row['site']}/{USER_PATH}/{row['id']}"
    return post_url(row["site"], row["kind"], row["id"])
