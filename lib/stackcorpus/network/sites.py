"""Which hosts belong to the network, and the one name that each site goes by."""

import re
from functools import lru_cache

_NETWORK_HOST = re.compile(
    r"[0-9-]*[a-z][a-z0-9-]*\.(?:meta\.)?stackexchange\.com"
    r"|(?:[a-z]{2}\.)?(?:meta\.)?stackoverflow\.com"
    r"|(?:meta\.)?(?:serverfault\.com|superuser\.com|askubuntu\.com|mathoverflow\.net)"
    r"|stackapps\.com"
)
_SERVICES = {"api", "area51", "blog", "chat", "data", "openid", "www"}
# Child metas were meta.SITE until 2017, and old dumps and links still say so.
_OLD_META = re.compile(r"meta\.([a-z0-9-]+)\.(stackexchange\.com|stackoverflow\.com)")
# Dumps and links keep a site's old name long after it has a new one.
RENAMED = {
    "avp": "video",
    "beer": "alcohol",
    "br": "pt",
    "cogsci": "psychology",
    "health": "medicalsciences",
    "materials": "mattermodeling",
    "moderators": "communitybuilding",
    "programmers": "softwareengineering",
    "writers": "writing",
}
_HOST = re.compile(r"(?:(?:https?:)?//)?(?:www\.)?([^/?#]*?)\.?(?::80|:443)?(?:[/?#]|\Z)")


@lru_cache(maxsize=4096)
def site_of(text: str) -> str | None:
    """The site that a host or an address names, or None when it is not a question site of the network."""
    found = _HOST.match(text.strip().lower())
    host = _OLD_META.sub(r"\1.meta.\2", found[1]) if found else ""
    name, _, domain = host.partition(".")
    if not _NETWORK_HOST.fullmatch(host) or name in _SERVICES:
        return None
    return f"{RENAMED.get(name, name)}.{domain}"


def is_meta(site: str) -> bool:
    return "meta" in site.split(".")
