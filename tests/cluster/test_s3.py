"""A lake and a release on an S3 server on loopback. Instance metadata is off."""

import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from stackcorpus.storage import Place
from support.deployments import CHECKOUT, command_in, crawl_and_build, run, threads_in
from support.object_store import object_store

pytestmark = pytest.mark.slow


@pytest.fixture
def bucket(tmp_path):
    (tmp_path / "store").mkdir()
    with object_store(tmp_path / "store") as uri:
        yield uri


@pytest.fixture
def keyless(bucket, env, tmp_path):
    """Variables that lead to the server, but hold no keys."""
    kept = {
        name: os.environ[name] for name in ("AWS_REGION", "AWS_ENDPOINT_URL", "AWS_EC2_METADATA_DISABLED")
    }
    (tmp_path / "home" / ".aws").mkdir(parents=True)
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return env | kept | {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": cache}


def test_with_the_keys_in_the_users_aws_folder(bucket, keyless, site, expected, tmp_path):
    keys = [f"{name.lower()} = {os.environ[name]}" for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")]
    (tmp_path / "home" / ".aws" / "credentials").write_text("\n".join(["[default]", *keys]))
    lake = bucket.replace("s3:", "s3a:") + "/lake"
    crawl_and_build(command_in(tmp_path, keyless), site, lake, f"{bucket}/release")
    for name in (release := Place(bucket) / "release").files():
        (Place(str(tmp_path / "copy")) / name).write((release / name).read())
    assert threads_in(tmp_path / "copy") == expected


ANSWER = """<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>{AWS_ACCESS_KEY_ID}</AccessKeyId><SecretAccessKey>{AWS_SECRET_ACCESS_KEY}</SecretAccessKey>
<SessionToken></SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>"""

# Only Spark touches the store here. Arrow's client of the token service cannot be sent to loopback.
WRITE_A_TABLE = """
import sys
from stackcorpus.lake import Lake
from stackcorpus.spark.boundary import frame_of
from stackcorpus.spark.session import spark_session
from stackcorpus.tables import FORGOTTEN

sys.modules["stackcorpus.storage"].Place.resolve = None
spark = spark_session(None, sys.argv[1])
Lake(spark, sys.argv[1]).append(FORGOTTEN, frame_of(spark, [{"id": 7}], FORGOTTEN.schema))
print("read", Lake(spark, sys.argv[1]).read(FORGOTTEN).first().id)
"""


def test_a_lake_with_a_web_identity(bucket, keyless, tmp_path):
    asked = []

    class TokenService(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(ANSWER.format_map(os.environ).encode())

    (tmp_path / "token").write_text("sample-identity")
    with HTTPServer(("127.0.0.1", 0), TokenService) as service:
        Thread(target=service.serve_forever, daemon=True).start()
        identity = {
            "AWS_WEB_IDENTITY_TOKEN_FILE": str(tmp_path / "token"),
            "AWS_ROLE_ARN": "arn:aws:iam::123456789012:role/corpus",
            "AWS_ENDPOINT_URL_STS": f"http://127.0.0.1:{service.server_port}",
            # With no names to look up but its own, Java can reach nothing beyond loopback.
            "JAVA_TOOL_OPTIONS": f"-Djdk.net.hosts.file={tmp_path / 'hosts'}",
        }
        (tmp_path / "hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename}\n")
        program = [sys.executable, "-c", WRITE_A_TABLE, f"{bucket}/lake"]
        assert "read 7" in run(program, keyless | identity | CHECKOUT, tmp_path)
        service.shutdown()
    assert "WebIdentityToken=sample-identity" in asked[0]
