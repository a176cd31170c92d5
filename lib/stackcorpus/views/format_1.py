"""What views of format 1 hold and promise, so that `verify` still passes them."""

from dataclasses import replace
from typing import TypedDict

from stackcorpus.model.posts import PostKind
from stackcorpus.model.record import Attribution, License
from stackcorpus.views.credential_formats import WALLET_KEY, WALLET_SEED
from stackcorpus.views.records import VIEWS, Message
from stackcorpus.views.rules import CREDENTIAL, RULES


class Credit(TypedDict):
    kind: PostKind
    link: str
    score: int | None
    creation_date: str
    content_license: License
    license_url: str
    attribution: Attribution


class Metadata(TypedDict):
    site: str
    question_id: int
    url: str
    title: str
    tags: list[str]
    posts: list[Credit]


class _Record(TypedDict):
    id: str
    metadata: Metadata


class Document(_Record):
    text: str
    source: str


class Chat(_Record):
    messages: list[Message]


class Preference(_Record):
    prompt: list[Message]
    chosen: list[Message]
    rejected: list[Message]


_SHAPES = {"pretrain": Document, "sft": Chat, "preference": Preference}
COLLECTIONS = [replace(VIEWS[name], shape=shape) for name, shape in _SHAPES.items()]
# The settings that its manifest does not name.
SETTINGS = {
    "view": list(_SHAPES),
    "skip_rule": [rule for rule in RULES if rule != CREDENTIAL],
    "min_ratio": 1,
}
UNMASKED = frozenset({WALLET_KEY, WALLET_SEED})
