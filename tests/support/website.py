"""The demo's website, with what the real sites do and the demo does not need.

| Address | Reply |
|---|---|
| `/robots.txt` | `Site.robots`. CLOSED_ROBOTS comes with HTTP 418 |
| `/questions`, `/questions/tagged/TAG` | By `tab` (newest, active), down to `Site.max_listing_pages` |
| `/questions/ID/SLUG` | The answers by score, unless `answertab=createdasc` |
| `/questions/ID`, `/q/ID`, `/a/ID` | A redirect to the slug's address, which keeps the query |
| An unanswered duplicate, a merged or a migrated question | A redirect, unless `noredirect=1` |
"""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from stackcorpus.demo import model
from stackcorpus.demo.website import ROBOTS, Reply, Website, question_path

CLOSED_ROBOTS = "User-agent: *\nContent-signal: search=no, ai-train=no\nDisallow: /\n"


@dataclass(kw_only=True)
class Site(model.Site):
    robots: str = ROBOTS
    max_listing_pages: int | None = None  # Deeper pages are empty; the stated total stays true.

    def add(self, *threads):
        self.threads.update((thread.id, thread) for thread in threads)


class FullWebsite(Website):
    def get(self, url):
        parts = urlsplit(url)
        site, query = self.network.sites.get(parts.netloc), dict(parse_qsl(parts.query))
        if site is None:
            return Reply(404)
        if parts.path == "/robots.txt":
            robots = getattr(site, "robots", ROBOTS)
            return Reply(418 if robots == CLOSED_ROBOTS else 200, robots.encode())
        if found := re.fullmatch(r"/questions(?:/tagged/([^/]+))?/?", parts.path):
            return self._any_listing(site, parts.path, found[1] and unquote(found[1]), query)
        found = re.fullmatch(r"/(?:questions|q|a)/([0-9]+)(?:/.*)?", parts.path)
        if not (home := found and site.find(int(found[1]))):
            return super().get(url)
        thread, post = home
        if location := _destination(thread, post, parts.path, query):
            return Reply(
                301 if location.startswith(question_path(thread)) else 302, b"", {"Location": location}
            )
        if query.get("answertab") == "createdasc":
            return super().get(url)
        by_score = sorted(thread.answers, key=lambda answer: (-answer.score, answer.id))
        return self.question(site, thread, by_score, query, tab="scoredesc")

    def _any_listing(self, site, path, tag, query):
        tab = "active" if query.get("tab", "").lower() == "active" else "newest"
        threads = [thread for thread in site.listed() if tag is None or tag in thread.tags]
        threads.sort(key=lambda t: (t.last_activity if tab == "active" else t.created, t.id), reverse=True)
        deepest = getattr(site, "max_listing_pages", None)
        beyond = {"threads": [], "pages": 0} if deepest and int(query.get("page", 1)) > deepest else {}
        return self.listing(site, threads, query, path=path, tag=tag, tab=tab, **beyond)


def _destination(thread, post, path, query):
    original = thread.duplicate_of if thread.closed and not thread.answers else None
    if "noredirect" not in query:
        if thread.migrated_to:
            return "https://{}/questions/{}".format(*thread.migrated_to)
        if target := thread.merged_into or original:
            return f"/questions/{target}"
    if post is not thread:
        return f"{question_path(thread)}/{post.id}#{post.id}"
    if not path.startswith(question_path(thread)):
        return question_path(thread) + (f"?{urlencode(query)}" if query else "")
    return None
