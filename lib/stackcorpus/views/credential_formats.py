"""The formats in which a string is certainly a credential.

They are detect-secrets' where it has one that names a vendor's prefix, and ours for the rest.
Its checks by entropy and by keyword would harm ordinary code, and nothing here ever tries a key.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.github_token import GitHubTokenDetector
from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
from detect_secrets.plugins.pypi_token import PypiTokenDetector
from detect_secrets.plugins.sendgrid import SendGridDetector
from detect_secrets.plugins.slack import SlackDetector
from detect_secrets.plugins.square_oauth import SquareOAuthDetector
from detect_secrets.plugins.stripe import StripeDetector

# Not in the middle of a word, though it may follow an escape such as \n or %3D.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
WALLET_KEY, WALLET_SEED = "wallet-key", "wallet-seed"
_BASE58, _BECH32 = "[1-9A-HJ-NP-Za-km-z]", "[02-9ac-hj-np-z]"
_AWS_SECRET = r"(?P<secret>[A-Za-z0-9/+]{40})(?![A-Za-z0-9/+=])"


class Format(NamedTuple):
    kind: str
    cues: tuple[str, ...]  # Every match holds one, so a text without any is not searched.
    pattern: re.Pattern[str]  # Its group `secret` is what gets replaced.
    is_token: bool = False  # Then its cue is a part of the secret itself.


def _token(kind: str, cues: str, *patterns: str, rest: str = "[A-Za-z0-9]*") -> Format:
    """`rest` takes in the end of a token that has grown since its pattern was written."""
    pattern = rf"{_START}(?P<secret>(?:{'|'.join(patterns)}){rest})"
    return _labelled(kind, cues, pattern)._replace(is_token=True)


def _labelled(kind: str, cues: str, pattern: str) -> Format:
    return Format(kind, tuple(cues.split()), re.compile(pattern, re.ASCII))


def _of(rules: Iterable[re.Pattern[str]], containing: str = "") -> list[str]:
    chosen = (rule for rule in rules if containing in rule.pattern)
    return [f"(?i:{rule.pattern})" if rule.flags & re.IGNORECASE else rule.pattern for rule in chosen]


_WHOLE = "(?![A-Za-z0-9])"
FORMATS = (
    _token("aws-access-key-id", "AKIA ASIA", *_of(AWSKeyDetector.denylist, "AKIA"), rest=_WHOLE),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", *_of(GitHubTokenDetector.denylist)),
    _token("gitlab-token", "glpat- gldt- glrt- glptt- gloas- GR1348941", *_of(GitLabTokenDetector.denylist)),
    _token("pypi-token", "pypi-AgE", *_of(PypiTokenDetector.denylist)),
    _token("sendgrid-key", "SG.", *_of(SendGridDetector.denylist)),
    _token("slack-token", "xox", *_of(SlackDetector.denylist, "xox"), rest="[A-Za-z0-9-]*"),
    _token("square-secret", "sq0csp-", *_of(SquareOAuthDetector.denylist)),
    _token("stripe-key", "k_live_", *_of(StripeDetector.denylist)),
    _token("anthropic-key", "sk-ant-", r"sk-ant-[a-z]{3,5}\d\d-[\w-]{80,}"),
    _token("databricks-token", "dapi", r"dapi[0-9a-f]{32}(?:-\d)?", rest=_WHOLE),
    _token("digitalocean-token", "_v1_", "do[opr]_v1_[0-9a-f]{64}"),
    _token("github-token", "github_pat_", r"github_pat_\w{80,}"),
    _token("google-api-key", "AIza", r"AIza[\w-]{35}", rest=_WHOLE),
    _token("google-oauth-secret", "GOCSPX-", r"GOCSPX-[\w-]{28}"),
    _token("hugging-face-token", "hf_", "hf_[A-Za-z]{34}", rest=r"(?!\w)"),
    _token("npm-token", "npm_", "npm_[A-Za-z0-9]{36}", rest=r"(?!\w)"),
    _token("openai-key", "T3BlbkFJ", r"sk-[\w-]{20,200}T3BlbkFJ[\w-]{20,}"),
    _token("shopify-token", "shp", "shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    _labelled("azure-storage-key", "AccountKey=", "AccountKey=(?P<secret>[A-Za-z0-9+/]{86}==)"),
    _labelled("slack-webhook", "hooks.slack.com", r"hooks\.slack\.com/services/T\w+/B\w+/(?P<secret>\w{24})"),
    _labelled(
        "discord-webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/(?P<secret>[\w-]{60,})"
    ),
    _labelled("telegram-bot-token", ":AA", r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{33})(?![\w-])"),
    _labelled(
        "aws-secret-key",
        "ecret ECRET",
        rf"(?i:(?:aws|s3).{{0,12}}secret|secret.?access)[\w .-]{{0,16}}?[^\w/+]{{1,30}}{_AWS_SECRET}",
    ),
    _labelled(
        "aws-secret-key",
        "AKIA ASIA",
        rf"(?s)A[KS]IA[A-Z0-9]{{16}}\b.{{1,120}}?(?<![A-Za-z0-9/+]){_AWS_SECRET}",
    ),
    # Extended private keys as BIP-32 and Cardano write them, then Cardano's key files.
    _token(WALLET_KEY, "prv", rf"[xyztuv]prv{_BASE58}{{107}}", rf"xprv1{_BECH32}{{58,}}", rest=_WHOLE),
    _token(WALLET_KEY, "sk1", rf"(?<!\\)(?:[a-z0-9]{{1,12}}_){{1,2}}x?sk1{_BECH32}{{58,}}"),
    _labelled(WALLET_KEY, "SigningKey", r"SigningKey[^{}`]{1,200}?cborHex\W{1,8}(?P<secret>[0-9a-f]{68,})"),
    _labelled(
        WALLET_KEY,
        "priv Priv PRIV",
        rf"(?i:priv(?:ate)?[ _-]?key)(?: is)?\W{{1,8}}(?:0x)?"
        rf"(?P<secret>[0-9a-fA-F]{{64}}|[5KL]{_BASE58}{{50,51}}){_WHOLE}",
    ),
    # An IOTA seed looks like an address or a hash, so only its label tells.
    _labelled(WALLET_SEED, "seed Seed SEED", r"(?i:seed)\w{0,12}(?: is)?\W{1,12}(?P<secret>[A-Z9]{81})\b"),
)

_BASE64 = "[A-Za-z0-9+/]"
# What stands between the lines of a key that is quoted, indented, escaped or glued together in code.
_GAP = r"(?:\\+[rn]|<br>|&#x?\w{1,2};|\w+\.[Aa]ppend\w*\(|\w+ ?[+.]=|[^A-Za-z0-9`]){0,120}+"
_HEADERS = rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+)*+"
_ARMOR = rf"BEGIN (?:[A-Z0-9]+ ){{0,2}}PRIVATE KEY(?: BLOCK)?{_HEADERS}{_GAP}"
# Without armor, an RSA key still shows by how PKCS #8 and PKCS #1 begin.
_BARE = rf"{_START}(?=MII{_BASE64}{{3}}IBA(?:DANBgkqhkiG9w0BAQEFAAS|AK[BC]))"
_LINE = rf"{_BASE64}{{32,}}+={{0,2}}"
_LAST_LINES = rf"(?:(?:{_GAP}(?!END ){_BASE64}{{1,31}}+={{0,2}}){{1,3}}(?={_GAP}END ))?"
PRIVATE_KEY = Format(
    "private-key",
    ("PRIVATE KEY", "MII"),
    re.compile(rf"(?:{_ARMOR}|{_BARE})(?P<secret>{_LINE}(?:{_GAP}{_LINE})*+{_LAST_LINES})", re.ASCII),
)
