import gzip
import zlib
from datetime import UTC, datetime, timedelta

import pytest

from stackcorpus.crawl.api.client import Api, QuotaError, Size
from stackcorpus.crawl.settings import ApiSettings
from stackcorpus.demo.model import Network
from stackcorpus.demo.server import Server
from stackcorpus.demo.website import Reply
from support.crawl import HOST
from support.standin import StandIn
from support.synthetic import synthetic_site


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zlib.compress])
def test_a_reply_may_be_compressed_without_saying_so(pack):
    reply = Reply(200, pack(b'{"items": [{"total_questions": 7}], "has_more": false}'))
    with Server(Network()) as server:
        server.reply_to = lambda request: reply if request.path.startswith("/2.3/info?") else Reply(404)
        assert Api(ApiSettings(endpoint=f"{server.endpoint}/")).size(HOST) == Size(7)


def test_threads_come_by_id_a_hundred_at_a_time_without_the_deleted():
    site = synthetic_site(150, long_every=0)
    with StandIn(Network(site)) as server:
        api = Api(ApiSettings(endpoint=server.endpoint, api_key=server.api_key))
        items = list(api.questions(HOST, [*site.threads, 99_999]))
    assert {item["question_id"] for item in items if item["body"]} == site.threads.keys()
    assert len(server.requests) == 3


def test_no_call_follows_the_last_of_the_quota():
    with StandIn(Network(synthetic_site(1)), api_quota=1) as server:
        api = Api(ApiSettings(endpoint=server.endpoint))
        api.size(HOST)
        with pytest.raises(QuotaError, match="again after 20"):
            api.size(HOST)
    assert len(server.requests) == 1


def test_the_real_reply_to_a_spent_quota_says_when_to_come_back(real_data):
    body = (real_data / "api/throttled.json.gz").read_bytes()
    days = {f"{datetime.now(UTC) + timedelta(seconds=85_909 + slack):%Y-%m-%d %H:%M}" for slack in (60, 120)}
    with Server(Network()) as server, pytest.raises(QuotaError, match="|".join(days)):
        server.reply_to = lambda request: Reply(400, body)
        Api(ApiSettings(endpoint=server.endpoint)).size(HOST)
