"""Masks the credentials and the personal data in a thread. `views` and `build --redact` share it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from ipaddress import IPv6Address
from itertools import chain, count, cycle, product

from stackcorpus.model.record import Thread
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.views.credentials import find_secrets, placeholder
from stackcorpus.views.personal_data import Address, email_addresses, ip_addresses
from stackcorpus.views.rules import CREDENTIAL, EMAIL, IP, MASKS

_FINDERS = {EMAIL: email_addresses, IP: ip_addresses}
_DOCUMENTATION_RANGES = ("203.0.113", "198.51.100", "192.0.2")
_STAND_IN = re.compile(r"person\d+@example\.com|(?:203\.0\.113|198\.51\.100|192\.0\.2)\.\d+|2001:db8::\w+")
_BETWEEN_POSTS = "\n`\n"  # No credential's pattern reads past a backtick.


def mask_thread(thread: Thread, masks: Collection[str] = MASKS) -> Counter[str]:
    """Change the title and the bodies in place, and count the masks by kind."""
    posts = [post for _, post in posts_of_thread(thread)]
    texts = [thread["title"], *(post["body_markdown"] for post in posts)]
    whole = _BETWEEN_POSTS.join(texts)
    masked: Counter[str] = Counter()
    # A value that is recognised by its label in one post is often repeated without it in the next.
    if CREDENTIAL in masks and (secrets := find_secrets(whole)):
        texts = _without_secrets(texts, secrets, masked)
    if found := [address for address in _addresses(whole, masks) if address.is_certain]:
        stand_ins = _stand_ins(found, set(_STAND_IN.findall(whole)))
        texts = [_with_stand_ins(text, stand_ins, masked) for text in texts]
    if masked:
        thread["title"], *bodies = texts
        for post, body in zip(posts, bodies, strict=True):
            post["body_markdown"] = body
    return masked


def unmasked_kinds(text: str, masks: Collection[str] = MASKS) -> set[str]:
    """The kinds of credential and of address that `mask_thread` would still mask in this text."""
    addresses = {address.kind for address in _addresses(text, masks) if address.is_certain}
    return addresses | set(find_secrets(text).values() if CREDENTIAL in masks else ())


def _addresses(text: str, masks: Collection[str]) -> Iterator[Address]:
    return chain.from_iterable(find(text) for kind, find in _FINDERS.items() if kind in masks)


def _without_secrets(texts: list[str], secrets: dict[str, str], masked: Counter[str]) -> list[str]:
    for secret in sorted(secrets, key=len, reverse=True):
        kind, spelling = secrets[secret], re.compile(re.escape(secret).replace("_", r"\\?_"))
        replaced = [spelling.subn(placeholder(kind), text) for text in texts]
        texts = [text for text, _ in replaced]
        masked[kind] += sum(times for _, times in replaced)
    return texts


def _stand_ins(addresses: Iterable[Address], taken: set[str]) -> dict[str, str]:
    """A stand-in for each value. `taken` are those that the thread's authors wrote themselves."""
    emails = (f"person{number}@example.com" for number in count(1))
    ipv6 = (str(IPv6Address("2001:db8::") + number) for number in count(1))
    ipv4 = (f"{network}.{host}" for network, host in product(_DOCUMENTATION_RANGES, range(1, 255)))
    ranges, networks = cycle(_DOCUMENTATION_RANGES), dict[str, str]()
    stand_ins: dict[str, str] = {}
    for value in dict.fromkeys(address.value for address in addresses):
        if "@" in value or ":" in value:
            choices: Iterable[str] = emails if "@" in value else ipv6
        else:
            # Neighbours stay neighbours, so that an address and its gateway still fit together.
            network, _, host = value.rpartition(".")
            networks[network] = networks.get(network) or next(ranges)
            choices = chain([f"{networks[network]}.{host}"], ipv4)
        # The ranges hold 762 addresses. Any further ones share a stand-in.
        stand_ins[value] = next((choice for choice in choices if choice not in taken), "192.0.2.254")
        taken.add(stand_ins[value])
    return stand_ins


def _with_stand_ins(text: str, stand_ins: dict[str, str], masked: Counter[str]) -> str:
    pieces, position = [], 0
    for address in sorted(_addresses(text, MASKS)):
        if address.value in stand_ins and address.start >= position:
            stand_in = stand_ins[address.value]
            is_in_url = "%40" in text[address.start : address.end]
            pieces += [
                text[position : address.start],
                stand_in.replace("@", "%40") if is_in_url else stand_in,
            ]
            position = address.end
            masked[address.kind] += 1
    return "".join(pieces) + text[position:]
