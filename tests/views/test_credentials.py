import gzip
import json
import random
import re
import string

import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from mnemonic import Mnemonic

from stackcorpus import to_markdown
from stackcorpus.views.credential_formats import FORMATS
from stackcorpus.views.credentials import find_secrets, placeholder
from stackcorpus.views.masks import mask_thread
from support.views import answer, comment, github_token, noise, thread

HEX, BASE64 = "0123456789abcdef", string.ascii_letters + string.digits + "+/"
BASE58, BECH32 = re.sub("[0OIl+/]", "", BASE64), "023456789acdefghjklmnpqrstuvwxyz"
TRYTES = noise(81, string.ascii_uppercase + "9")
AWS_ID = "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")
AWS_SECRET = noise(40, BASE64)
# The kind, what stays before the secret, and the secret.
KEYS = [
    ("aws-access-key-id", "", AWS_ID),
    ("aws-secret-key", "aws_secret_access_key = ", AWS_SECRET),
    ("aws-secret-key", 'secretAccessKey: "', AWS_SECRET),
    ("github-token", "", github_token()),
    ("github-token", "", f"github_pat_{noise(22)}_{noise(59)}"),
    ("gitlab-token", "", f"glpat-{noise(20)}"),
    ("openai-key", "", f"sk-{noise(20)}T3BlbkFJ{noise(20, seed=1)}"),
    ("openai-key", "", f"sk-proj-{noise(70)}_a-bT3BlbkFJ{noise(9)}-{noise(64)}"),
    ("pypi-token", "", f"pypi-AgEIcHlwaS5vcmc{noise(150)}"),
    ("sendgrid-key", "", f"SG.{noise(22)}.{noise(43)}"),
    ("slack-token", "", f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}"),
    ("slack-token", "", f"xoxb-{noise(11, string.digits)}-K{noise(23)}"),
    ("square-secret", "", f"sq0csp-{noise(43)}"),
    ("stripe-key", "", f"sk_live_{noise(99)}"),
    ("anthropic-key", "", f"sk-ant-api03-{noise(95)}"),
    ("databricks-token", "", f"dapi{noise(32, HEX)}"),
    ("digitalocean-token", "", f"dop_v1_{noise(64, HEX)}"),
    ("google-api-key", "", f"AIza{noise(20)}-_{noise(13)}"),
    ("google-oauth-secret", "", f"GOCSPX-{noise(28)}"),
    ("hugging-face-token", "", f"hf_{noise(34, string.ascii_letters)}"),
    ("npm-token", "", f"npm_{noise(36)}"),
    ("shopify-token", "", f"shpat_{noise(32, HEX)}"),
    ("azure-storage-key", "AccountName=a;AccountKey=", noise(86, BASE64) + "=="),
    ("slack-webhook", "https://hooks.slack.com/services/T01/B02/", noise(24)),
    ("discord-webhook", "https://discord.com/api/webhooks/81/", noise(68)),
    ("telegram-bot-token", "https://api.telegram.org/bot", f"{noise(10, string.digits)}:AA{noise(33)}"),
    ("wallet-key", "", "xp" + f"rv{noise(107, BASE58)}"),
    ("wallet-key", "", "xp" + f"rv1{noise(160, BECH32)}"),
    ("wallet-key", "", f"root_xsk1{noise(160, BECH32)}"),
    ("wallet-key", "", f"ed25519e_sk1{noise(109, BECH32)}"),
    ("wallet-key", '"type": "PaymentSigningKeyShelley",\n "cborHex": "', f"5820{noise(64, HEX)}"),
    ("wallet-key", "PRIVATE_KEY=0x", noise(64, HEX)),
    ("wallet-key", "private key is ", f"K{noise(51, BASE58)}"),
    ("wallet-seed", 'TEST_SEED1 = "', TRYTES),
]


def redacted(body):
    found = thread(body=body)
    mask_thread(found)
    return found["body_markdown"]


def test_every_format_has_a_case():
    assert {kind for kind, _, _ in KEYS} == {known.kind for known in FORMATS}


@pytest.mark.parametrize(("kind", "label", "secret"), KEYS, ids=[kind for kind, _, _ in KEYS])
def test_the_whole_secret_goes_and_nothing_else(kind, label, secret):
    for around in ("{}", 'key = "{}";', "Mine is {}.", "a?k={}&b=1", "a\\n{}\\n", "k%3D{}%26"):
        assert redacted(around.format(label + secret)) == around.format(label + placeholder(kind))
    assert redacted(label + secret.replace("_", "\\_")) == label + placeholder(kind)


def test_a_secret_goes_from_every_post_once_it_is_known():
    found = thread(
        body=f'connect("{AWS_ID}", "{AWS_SECRET}")',
        title=f"Why does {AWS_ID} fail?",
        answers=[answer(2, body=f"Revoke {AWS_SECRET}", comments=[comment(3, github_token())])],
    )
    assert mask_thread(found) == {"aws-access-key-id": 2, "aws-secret-key": 2, "github-token": 1}
    assert not any(secret in json.dumps(found) for secret in (AWS_ID, AWS_SECRET, github_token()))


@pytest.mark.parametrize(
    "text",
    [
        "AK" + "IAIOSFODNN7EXAMPLE and aws_secret_access_key=wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
        "AK" + "IA" + "X" * 16,
        "gh" + "p_" + "1234567890" * 3 + "abcdef",
        "AI" + "za" + "YOUR_API_KEY".ljust(35, "_"),
        "AccountKey=Eby8vdM02xNOcqFl" + noise(70) + "==",
        f"sk_test_{noise(24)} pk_live_{noise(24)}",
        "Region.ASIAPACIFICSOUTHEAST",
        "ASIA: ACCAGTTGACCATGCATGCA",
        noise(30) + AWS_ID + noise(31),
        "xoxo-1-love",
        f"address = '{TRYTES}'; seed = '{'A' * 81}'",
        f"acct_xvk1{noise(109, BECH32)} xpub{noise(107, BASE58)} sha256: {noise(64, HEX)}",
        f'"type": "PaymentVerificationKeyShelley", "cborHex": "5820{noise(64, HEX)}"',
        "abandon " * 11 + "about",
        " ".join(Mnemonic("english").wordlist[:200]),
        "when you face any problem that time you can learn that concept from one good book",
        f"aws_secret_commit = {noise(40, HEX)}",
        "awsSecretKey = readTheSecretFromTheEnvironmentOrFailNow",
        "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()",
        "password = 'hunter2'; host = '10.0.0.1'; version = '1.2.3.4'; mail = 'a@example.com'",
        'pem.replace("-----BEGIN PRIVATE' + ' KEY-----", kSecAttrAccessibleWhenUnlockedThisDeviceOnly)',
        "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "X" * 64 + "\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN RSA PRIVATE" + " KEY-----\n...\n-----END RSA PRIVATE KEY-----\n" + noise(64),
        f"-----BEGIN CERTIFICATE-----\nMII{noise(61)}\n-----END CERTIFICATE-----",
    ],
    ids=lambda text: text[:12],
)
def test_dummies_and_ordinary_code_stay(text):
    assert redacted(text) == text


@pytest.mark.parametrize("size", [16, 20, 32])
@pytest.mark.parametrize(
    ("before", "glue", "after"),
    [("Mine: `", " ", "`."), ('["', '", "', '"]'), ("1. ", "\n1. ", "\n"), ("(", " ", ")")],
)
def test_a_seed_phrase_goes_however_it_is_written(size, before, glue, after):
    words = Mnemonic("english").to_mnemonic(random.Random(size).randbytes(size)).split()
    assert redacted(before + glue.join(words) + after) == f"{before}REDACTED_WALLET_SEED{after}"


def _private_keys():
    plain, formats = pem.NoEncryption(), pem.PrivateFormat
    key, edwards = rsa.generate_private_key(65537, 2048), ed25519.Ed25519PrivateKey.generate()
    for each, form, encryption in (
        (key, formats.PKCS8, plain),
        (key, formats.TraditionalOpenSSL, plain),
        (key, formats.TraditionalOpenSSL, pem.BestAvailableEncryption(b"sample")),
        (ec.generate_private_key(ec.SECP256R1()), formats.TraditionalOpenSSL, plain),
        (edwards, formats.PKCS8, plain),
        (edwards, formats.OpenSSH, plain),
    ):
        yield each.private_bytes(pem.Encoding.PEM, form, encryption).decode().splitlines()


PRIVATE_KEYS = list(_private_keys())


@pytest.mark.parametrize("number", range(len(PRIVATE_KEYS)))
@pytest.mark.parametrize("glue", ["\n", "\n>     ", "\\n", '\\n" +\n  "', '\\n");\nsb.append("', "\\\n"])
def test_a_private_key_goes_however_it_is_pasted(number, glue):
    lines = PRIVATE_KEYS[number]
    armor = lines[:4] if "Proc-Type" in lines[1] else lines[:1]
    expected = glue.join([*armor, "REDACTED_PRIVATE_KEY", lines[-1]])
    assert redacted(f'k = "{glue.join(lines)}"; next()') == f'k = "{expected}"; next()'


def test_a_private_key_without_its_armor_or_its_end():
    begin, *lines, _ = PRIVATE_KEYS[0]
    assert redacted(f'k = "{"".join(lines)}";') == 'k = "REDACTED_PRIVATE_KEY";'
    after = f"\n```\n\n{noise(40)} is the commit."
    assert (
        redacted("\n".join(["```", begin, *lines[:3]]) + after)
        == f"```\n{begin}\nREDACTED_PRIVATE_KEY{after}"
    )


def test_real_code_is_unharmed(real_data):
    with gzip.open(real_data / "bodies/code.jsonl.gz", "rt", encoding="utf-8") as file:
        posts = [json.loads(line) for line in file]
    found = {
        post["id"]: sorted(secrets.values())
        for post in posts
        if (secrets := find_secrets(to_markdown(post["html"], site=post["site"])))
    }
    assert found == {"stackoverflow.com/50371173": ["google-api-key"]}
