import ipaddress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackcorpus.views.masks import mask_thread, unmasked_kinds
from support.views import answer, comment, thread

# Put together here, so that no address that could be somebody's stands in the file.
MAIL, OTHER_MAIL = (f"{name}@" + "gmail.com" for name in ("k7_x.q", "z9q"))
HOST, NEIGHBOUR, FAR = (
    ".".join(map(str, each)) for each in ((82, 44, 9, 62), (82, 44, 9, 1), (3, 9, 7, 140))
)
IPV6 = ":".join(["2a02", "8108", "1c0", "", "5e1"])


def masked(body):
    found = thread(body=body)
    mask_thread(found)
    return found["body_markdown"]


@pytest.mark.parametrize(
    "around",
    [
        "{}",
        "Write to {}.",
        "**{}**",
        "<{}>",
        "[me](mailto:{})",
        "to=['{}']",
        '"Hi\\n{}\\n"',
        "メールは{}まで",
        "https://example.com/calendars/{}/events",
        "https://example.com?to={}",
    ],
)
def test_an_email_address_gets_a_stand_in(around):
    for spelling in (MAIL, MAIL.upper(), MAIL.replace("_", "\\_")):
        assert masked(around.format(spelling)) == around.format("person1@example.com")


def test_an_email_address_in_a_link_or_spelt_out():
    link = "https://example.com/?to={}&a=1"
    assert masked(link.format(MAIL.replace("@", "%40"))) == link.format("person1%40example.com")
    for at, dot in ((" [at] ", " [dot] "), (" \\[at\\] ", "."), ("(at)", "."), (" at ", " dot ")):
        assert masked(f"Mail {OTHER_MAIL.replace('.', dot).replace('@', at)}!") == "Mail person1@example.com!"


def test_an_email_address_as_people_type_it():
    name = OTHER_MAIL.partition("@")[0]
    for typed in (OTHER_MAIL.title(), f"{name} [at] cs [dot] berkeley [dot] edu", f"{name} (at) mail.gmx.de"):
        assert masked(f"Mail {typed}. Soon") == "Mail person1@example.com. Soon"
    for typed in (OTHER_MAIL, OTHER_MAIL.replace("@", "(at)")):
        assert masked(f"{typed}.Thanks") == "person1@example.com.Thanks"


def test_a_masked_token_before_a_host_is_no_address():
    assert (
        unmasked_kinds(masked("git push ghp_" + "Kq7RzT2mWv9LbN4cYh8PdJ3sXa5GeU6iBo1F@github.com")) == set()
    )


def test_addresses_in_logs():
    assert masked(f"IP {HOST}.51234 > {NEIGHBOUR}.443: F") == "IP 203.0.113.62.51234 > 203.0.113.1.443: F"
    assert masked(f"[IPv6:{IPV6}] ip6:{IPV6}") == "[IPv6:2001:db8::1] ip6:2001:db8::1"


@pytest.mark.parametrize(
    "around",
    ["{}", "It is {}.", "http://{}:80/a", "root@{}", "{}/24", "host={};", "a\\n{}", "/{}:3001", "_{}_"],
)
def test_a_public_address_gets_a_stand_in(around):
    assert masked(around.format(HOST)) == around.format("203.0.113.62")


def test_ipv6():
    assert masked(f"[{IPV6}]:80 and {IPV6.upper()}: down") == "[2001:db8::1]:80 and 2001:db8::1: down"


def test_small_numbers_are_an_address_only_where_the_thread_says_so():
    assert masked(f"Oracle {FAR}") == f"Oracle {FAR}"
    assert masked(f"{FAR}:3001 fails. Is {FAR} down?") == "203.0.113.140:3001 fails. Is 203.0.113.140 down?"


@pytest.mark.parametrize(
    "text",
    [
        "git@github.com:owner/repo.git git@github.com ssh://deploy@gitlab.com/a https://bob:pw7@gitlab.com",
        "ssh -p 22 deploy@shell.berkeley.edu; scp a deploy@shell.berkeley.edu:/tmp; pi@raspberrypi.local",
        "npm@6.14.10 ctx@Context.Name icon@2x.png y = x@self.net w@x.dot(b) getty@tty1.service",
        "you@gmail.com your-username@gmail.com anna@example.org anna@mydomain.com aes128-gcm@openssh.com",
        "usuario@gmail.com max.mustermann@gmail.com anna@ejemplo.com 57.77.7.77:80",
        f"Message-ID: <4b${OTHER_MAIL}>\nReferences: <{MAIL}>",
        "10.0.0.1 192.168.1.20 172.17.0.2 127.0.0.1 169.254.0.7 100.64.5.177 255.255.255.0 224.0.0.251",
        "8.8.8.8 8.8.4.4:53 1.1.1.1 208.67.222.222 2001:4860:4860::8888 ping 1.2.3.4 123.45.67.89",
        "base-4.12.0.1 Oracle 11.2.0.3 version 45.12.3.7 Chrome/120.0.0.1 9.0.597.84 1.3.6.1.4.1.311",
        "52.94.0.0/16 52.94.7.128/25 2a02:8108::/32 fe80::1 2001:db8::7 ::1 2020:01:01:10 std::vector",
    ],
)
def test_what_only_looks_like_an_address_stays(text):
    assert masked(text) == text


def test_a_value_has_one_stand_in_in_its_thread_and_shares_it_with_nothing():
    found = thread(
        title=f"Why does {HOST} refuse {MAIL}?",
        body=f"gateway {NEIGHBOUR}, not 203.0.113.1 or person1@example.com",
        answers=[answer(2, body=f"{OTHER_MAIL} {HOST}", comments=[comment(3, MAIL)])],
    )
    assert mask_thread(found) == {"email-address": 3, "ip-address": 3}
    assert found["title"] == "Why does 203.0.113.62 refuse person2@example.com?"
    assert found["body_markdown"] == "gateway 203.0.113.2, not 203.0.113.1 or person1@example.com"
    assert found["answers"][0]["body_markdown"] == "person3@example.com 203.0.113.62"
    assert found["answers"][0]["comments"][0]["body_markdown"] == "person2@example.com"


def test_only_the_masks_that_are_asked_for():
    found = thread(body=f"{MAIL} {HOST}")
    assert mask_thread(found, ["ip-address"]) == {"ip-address": 1}
    assert unmasked_kinds(found["body_markdown"]) == {"email-address"}


def test_more_addresses_than_the_documentation_ranges_hold():
    lines = masked(
        "\n".join(f"82.{number // 200 + 40}.9.{number % 200 + 1}" for number in range(900))
    ).split()
    assert not any(ipaddress.ip_address(line).is_global for line in lines)
    assert len(set(lines)) == 762


@settings(max_examples=500, derandomize=True, database=None)
@given(st.lists(st.sampled_from([MAIL, HOST, FAR, IPV6, "ip", "ssh", "v", "80", *" \n.:/@-_`", "\\n"])))
def test_nothing_is_left_to_mask(pieces):
    assert not unmasked_kinds(masked("".join(pieces)))
