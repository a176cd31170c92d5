import gzip
import zlib

import pytest

from stackcorpus.crawl.settings import NetworkSettings
from stackcorpus.crawl.transport.api import Api, Size
from stackcorpus.demo.model import Network
from stackcorpus.demo.server import Server
from stackcorpus.demo.website import Reply
from support.crawl import HOST


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zlib.compress])
def test_a_reply_may_be_compressed_without_saying_so(pack):
    reply = Reply(200, pack(b'{"items": [{"total_questions": 7}]}'))
    with Server(Network()) as server:
        server.reply_to = lambda request: reply if request.path.startswith("/2.3/info?") else Reply(404)
        assert Api(NetworkSettings(endpoint=f"{server.endpoint}/")).size(HOST) == Size(7)
