"""Finds e-mail addresses and public IP addresses, and leaves what only looks like one."""

import re
from collections.abc import Iterator
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple

from publicsuffixlist import PublicSuffixList

from stackcorpus.views.rules import EMAIL, IP

_ESCAPE = r"\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9A-F]{2}"  # It may touch an address, and is no part of it.


class Address(NamedTuple):
    start: int
    end: int
    kind: str
    value: str  # The same for every spelling of one address.
    is_certain: bool  # Otherwise it is masked only if the thread has it for certain elsewhere.


def _line_before(text: str, position: int) -> str:
    return text[max(0, position - 100) : position].rpartition("\n")[2]


# E-mail addresses. The search starts at the rare `@`, and looks back for the name from there.

_LABELS, _USUAL_ENDING = r"(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}\.){1,8}", "com|org|net|edu"
_NEXT_SENTENCE = r"\.[A-Za-z]{4,}\b"  # Typed without a blank.
_AT = re.compile(
    rf"(?:@|%40)({_LABELS}(?:{_USUAL_ENDING})(?={_NEXT_SENTENCE})|{_LABELS}[A-Za-z]{{2,24}})(?![\w@-])",
    re.ASCII,
)
_DOT = re.compile(r" ?\\?[(\[]dot\\?[)\]] ?| dot |\.", re.IGNORECASE)
_NAME = re.compile(rf"(?:{_ESCAPE}|(?<![^\W_]))([^\W_](?:[\w.+-]|\\_){{0,63}})\Z", re.ASCII)
_SPELT_OUT = re.compile(
    r"\b([\w.+-]{1,64})(?: ?\\?[(\[]at\\?[)\]] ?| at (?=[\w-]+ dot com\b))"
    rf"((?:[\w-]{{1,63}}(?:{_DOT.pattern})){{1,4}}?(?:(?:{_USUAL_ENDING})(?={_NEXT_SENTENCE})"
    rf"|[a-z]{{2,24}}\b(?!(?:{_DOT.pattern})[a-z])))",
    re.ASCII | re.IGNORECASE,
)
_BRACKETED_AT = (re.compile(r"\((?:at|AT)\)"), re.compile(r"\[(?:at|AT)\\?\]"))
_MESSAGE_ID = re.compile(
    r"(?i)\b(?:message-?id|in-reply-to|references|content-id)\W{1,5}(?:\S+ +)?<\S*\Z|\bcid:\Z"
)
_LOGIN_BEFORE = re.compile(
    r"(?://[^\s/?]*|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: +-\S+(?: +[^\s-]\S*)?)* +|@)\Z"
)
_LOGIN_AFTER = re.compile(rf":[\w~/<.]|/\w|\(|(?!{_NEXT_SENTENCE})\.\w|'s password| ~\]")
_PLACEHOLDER_WORDS = (
    "my your you ur me some an the to from new old other user name first last email mail e address account"
    " id one body words value sender recipient receiver test tester testing demo fake dummy foo bar abc def"
    " xyz admin front john jane doe alice bob no do not reply"
    " usuario nombre nome correo prueba teste fulano meu seu mi tu utilisateur nom prenom toto benutzer"
)
_EXAMPLE = "example|sample|ejemplo|exemplo|exemple|esempio|beispiel"
_MADE_UP_NAME = re.compile(
    rf"git|redacted_.*|[a-z]|(.)\1+|.*(?:{_EXAMPLE}|\bmuster(?:mann|frau)?\b).*"
    rf"|(?:(?:{_PLACEHOLDER_WORDS.replace(' ', '|')})[._-]?){{1,4}}\d?"
)
_MADE_UP_HOST = re.compile(
    rf"(?:.*\.)?(?:{_EXAMPLE}|(?:my|your|some|other)-?(?:domain|site|company|host|server|e?mail|app)"
    r"|domain|dominio|domaine|company|empresa|host|server|site"
    r"|test(?:ing|e)?|foo|bar|abc|xyz|somewhere|something|[a-z]|xxx.*|x+)\.[a-z.]{2,7}"
    r"|openssh\.com|libssh\.org|lysator\.liu\.se"  # SSH names its ciphers like addresses.
    r"|(?:self|\dx|service)\..*"  # Python's matrix product, and files such as icon@2x.png.
)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False, accept_encoded_idn=False, only_icann=True)


def email_addresses(text: str) -> Iterator[Address]:
    for at in _AT.finditer(text) if "@" in text or "%40" in text else ():
        before = _line_before(text, at.start())
        if (name := _NAME.search(before)) and (value := _real_email(name[1], at[1])):
            before = before[: name.start(1)]
            is_in_a_path = "://" in before and before.endswith("/")
            is_login = _LOGIN_BEFORE.search(before) or (
                not is_in_a_path and _LOGIN_AFTER.match(text, at.end())
            )
            is_certain = not (is_login or _MESSAGE_ID.search(before))
            yield Address(at.start() - len(name[1]), at.end(), EMAIL, value, is_certain)
    has_cue = " dot com" in text or " DOT " in text or any(at.search(text) for at in _BRACKETED_AT)
    for found in _SPELT_OUT.finditer(text) if has_cue else ():
        if value := _real_email(found[1], _DOT.sub(".", found[2])):
            yield Address(*found.span(), EMAIL, value, True)


def _real_email(name: str, host: str) -> str | None:
    ending = host.rpartition(".")[2]
    # As in Haskell's `ctx@Context.Name`.
    is_qualified_name = ending.istitle() and ending.lower() not in _USUAL_ENDING.split("|")
    name, host = name.replace("\\", "").lower(), host.lower()
    if is_qualified_name or _MADE_UP_NAME.fullmatch(name) or _MADE_UP_HOST.fullmatch(host):
        return None
    return f"{name}@{host}" if _suffixes().privatesuffix(host) else None


# IP addresses. Each pattern starts with a literal, which Python finds many times faster than a class.

_TCPDUMPS_PORT = r"[0-9]{2,5}(?: >|:\s)"  # It follows a dot.
_IPV4_TAIL = re.compile(
    rf"\.[0-9]{{1,3}}\.[0-9]{{1,3}}\.[0-9]{{1,3}}(?![0-9A-Za-z]|\.(?!{_TCPDUMPS_PORT})[0-9A-Za-z])"
)
_IPV4_HEAD = re.compile(rf"(?:{_ESCAPE}|(?<![0-9A-Za-z])(?<![0-9A-Za-z]\.))([0-9]{{1,3}})\Z")
_IPV6_TAIL = re.compile(
    r":(?<=(?:(?<![\w:])|(?<=[vp]6:)|(?<=addr:))2[0-9a-fA-F]{3}:)"
    r"[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){2,7}(?![\w:])"
)
_PREFIX_LENGTH = re.compile(r"/[0-9]{1,3}\b")
_VERSION_BEFORE = re.compile(
    r"(?i)(?:(?:version|\bver|\bv|release|build|firmware|driver|section|clause|\boid|§)\W{0,4}"
    r"|[a-z][-_]|(?<!inet)[a-z]/|[<>=~^]= ?)\Z"
)
_NETWORK_BEFORE = re.compile(
    r"(?i)(?:\bip(?:v4)?|addr(?:ess)?|host|inet|ping|gateway|nameserver|peer|ssh|:/|@)(?: is)?\W{1,4}\Z"
)
_PORT = re.compile(r":[0-9]{2,5}\b")
_LARGEST_VERSION_NUMBER = 31
_MADE_UP_NUMBER = re.compile(r"(.)\1*|12|123|23|234|34|45|56|67|78|89|100|200")
# Public resolvers, then the addresses of example.com.
_WELL_KNOWN = re.compile(
    r"149\.112\.112\.112|208\.67\.22[02]\.(?:22[02]|123)|94\.140\.1[45]\.1[45]|77\.88\.8\.[18]"
    r"|223\.[56]\.[56]\.[56]"
    r"|114\.114\.11[45]\.11[45]|64\.6\.6[45]\.6|185\.228\.16[89]\.9|168\.63\.129\.16"
    r"|2001:4860:4860::88(?:88|44)|2606:4700:4700::1(?:111|001)|2620:fe::(?:fe|9)|2620:119:(?:35::35|53::53)"
    r"|93\.184\.21[56]\.(?:14|34)|2606:2800:220:1:248:1893:25c8:1946"
)


def ip_addresses(text: str) -> Iterator[Address]:
    for tail in _IPV4_TAIL.finditer(text):
        before = _line_before(text, tail.start())
        if (head := _IPV4_HEAD.search(before)) and (value := _public(head[1] + tail[0], text, tail.end())):
            is_certain = not _reads_as_version(value, before[: head.start(1)], text, tail.end())
            yield Address(tail.start() - len(head[1]), tail.end(), IP, value, is_certain)
    for tail in _IPV6_TAIL.finditer(text):
        start = tail.start() - 4
        end = tail.end() - (tail[0].endswith(":") and not tail[0].endswith("::"))
        if value := _public(text[start:end], text, end):
            yield Address(start, end, IP, value, True)


def _public(spelling: str, text: str, end: int) -> str | None:
    """The address in its usual spelling, if it can be that of somebody's machine."""
    try:
        address = ip_address(spelling)
    except ValueError:
        return None
    if not address.is_global or address.is_multicast or _WELL_KNOWN.fullmatch(str(address)):
        return None
    if isinstance(address, IPv6Address):
        is_made_up = spelling.endswith("::")
    else:
        # This covers 1.2.3.4 and 123.45.67.89, and the resolvers 8.8.8.8 and 1.1.1.1 with them.
        numbers = spelling.split(".")
        repeats_a_digit = len(set("".join(numbers[1:]))) == 1
        is_made_up = numbers[-1] == "0" or repeats_a_digit or all(map(_MADE_UP_NUMBER.fullmatch, numbers))
    return None if is_made_up or _names_a_network(spelling, text, end) else str(address)


def _names_a_network(spelling: str, text: str, end: int) -> bool:
    prefix = _PREFIX_LENGTH.match(text, end)
    try:
        return prefix is not None and ip_network(spelling + prefix[0]).num_addresses > 1
    except ValueError:
        return False


def _reads_as_version(value: str, before: str, text: str, end: int) -> bool:
    if _PORT.match(text, end) or _NETWORK_BEFORE.search(before):
        return False
    major, minor, patch, build = map(int, value.split("."))
    ends_large = patch > _LARGEST_VERSION_NUMBER and build > 100
    is_small = (max(major, minor) <= _LARGEST_VERSION_NUMBER and not ends_large) or (
        minor == 0 and patch < 10
    )
    # A path may hold an address as well as a version, but no version has three large numbers.
    return is_small or (bool(_VERSION_BEFORE.search(before)) and min(major, minor, patch) <= 20)
