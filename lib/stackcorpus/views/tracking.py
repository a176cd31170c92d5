"""Gives a link's real address: without the redirect that counts clicks, and without tracking parameters."""

import re
from urllib.parse import quote, unquote

_AMAZON_AFFILIATE = re.compile(
    r"https?://rads\.stackoverflow\.com/amzn/click/(?:([a-z.]{2,6})/)?(\w{10})\b.*"
)
_REDIRECT = re.compile(
    r"https?://(?:[\w-]+\.)*(?:google\.[a-z.]{2,6}/url|facebook\.com/l\.php|youtube\.com/redirect"
    r"|stackexchange\.com/ads/ct/\d+|adzerk\.net/r"
    r"|safelinks\.protection\.outlook\.com/|(?:linksynergy|redirectingat|skimresources|viglink"
    r"|awin1)\.com/[\w./-]*)"
    r"\?(?:[^#]*?&)??(?:url|q|u|murl|ued)=(https?(?::|%3A)[^&#]+).*",
    re.IGNORECASE,
)
_ANYWHERE = (
    r"utm_\w+|(?:fb|g|d|msc|y|tt|tw)cli?d|msclkid|[gw]braid|gclsrc|srsltid|mc_[ce]id|igshid|_g[al]|_hs(?:enc"
    r"|mi)"
    r"|mkt_tok|wt\.mc_id|ref_(?:src|url)|referrer|spm|aff(?:iliate)?_?id|irclickid"
)
# Elsewhere these names may choose the content, as `ref` and `tag` do on GitHub.
_ON_HOST = {
    r"amazon\.[a-z.]{2,6}": r"tag|ascsubtag|link(?:code|id)|camp|creative(?:asin)?|ref_?|qid|sr|p[df]_rd_\w+",
    r"(?:itunes|apps)\.apple\.com": r"at|ct|uo|partnerid|ign-mpt",
    r"google\.[a-z.]{2,6}": r"source|ved|ei|usg|sa|sig2|sxsrf|uact|rlz|oq|aqs|gs_\w+|sclient|sourceid|bi[wh]"
    r"|bav",
    r"quora\.com": r"srid|share",
    r"youtube\.com|youtu\.be|spotify\.com": r"si|feature",
    r"stack(?:exchange|overflow)\.com|(?:superuser|serverfault|askubuntu)\.com|mathoverflow\.net": r"[lr]q",
}
_TRACKER = re.compile(_ANYWHERE)
_TRACKERS_ON_HOST = [
    (re.compile(rf"https?://(?:[\w-]+\.)*(?:{host})/"), re.compile(f"{_ANYWHERE}|{names}"))
    for host, names in _ON_HOST.items()
]
_HOME_PAGE = (
    re.compile(r"https?://[^/?]+/?\?"),
    re.compile(f"{_ANYWHERE}|ref"),
)  # There it picks no content.
_ESCAPES = re.compile(r"\\|amp;")  # Markdown's, in a label that repeats its address, and HTML's.
_AUTHORS_TEXT = re.compile(r"[^!-~]|[\"']")  # It may follow a bare address without a blank.
_MOST_REDIRECTS = 3
_PARTS = re.compile(r"([^?#]*)\?([^#]*)(.*)")


def without_redirect(url: str) -> str:
    if product := _AMAZON_AFFILIATE.fullmatch(url):
        return f"https://www.amazon.{product[1] or 'com'}/dp/{product[2]}"
    for _ in range(_MOST_REDIRECTS):
        if not (redirect := _REDIRECT.fullmatch(url)):
            break
        # Quoted again, so that nothing in it can end the Markdown link.
        url = quote(unquote(redirect[1].replace("\\", "")), safe="%/:?#=&+,;@!~")
    return url


def without_tracking(url: str) -> str:
    if not (parts := _PARTS.fullmatch(url)):
        return url
    tracker = next((names for start, names in (*_TRACKERS_ON_HOST, _HOME_PAGE) if start.match(url)), _TRACKER)
    pairs = parts[2].split("&")
    kept = [pair for pair in pairs if not _is_tracking(pair, tracker)]
    return url if kept == pairs else parts[1] + ("?" if kept else "") + "&".join(kept) + parts[3]


def _is_tracking(pair: str, tracker: re.Pattern[str]) -> bool:
    name, _, value = _ESCAPES.sub("", pair).partition("=")
    return bool(tracker.fullmatch(name.lower()) and not _AUTHORS_TEXT.search(value))
