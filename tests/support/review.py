"""One lake for the tests of `sample` and the notebooks: the demo's sites as dumps, and more."""

import json
from functools import cache

from stackcorpus.archives.command import run_import
from stackcorpus.archives.settings import ImportSettings
from stackcorpus.demo.content import demo_network
from stackcorpus.demo.model import Comment, Network, Post, Thread, User
from stackcorpus.lake import Lake
from stackcorpus.stages.commands import update_threads
from stackcorpus.stages.forget import run_forget
from stackcorpus.stages.settings import ForgetSettings
from stackcorpus.tables import THREADS
from support.dump_writer import write_dump
from support.standin import StandIn
from support.synthetic import synthetic_site

SITE = "cooking.stackexchange.com"
HOSTILE, WITH_FORGOTTEN = 5001, 5002
_CELLS = "".join(f"<td>{number}</td>" for number in range(200, 229))
WIDE = f"<table><tr>{_CELLS}</tr></table><pre>{'wide ' * 60}{'x' * 200}</pre>{'<blockquote>' * 40}Deep"
_FORMULAS = f"<p>If $a \\not\\ge b$, ${'x + ' * 60}y$ and $${'x + ' * 60}z$$</p>"
NO_TABLE = "<pre>| a |\n|---|\n![b](c)</pre>"
CREATED = "2021-01-01T00:00:00Z"


@cache
def watcher():
    """Where the hostile post points. It logs every request, and lives as long as the test run."""
    return StandIn(Network()).__enter__()


def hostile_html(address):
    return f"""<p onclick="document.title = 'ran'" style="background: url({address}/style)">Click me</p>
<script>document.title = "ran"</script><script src="{address}/script"></script>
<p><img src="{address}/image" alt="remote" onerror="document.title = 'ran'"></p>
<p><a href="javascript:document.title = 'ran'">A link</a></p>
<iframe src="{address}/frame"></iframe><link rel="stylesheet" href="{address}/sheet">
<svg onload="document.title = 'ran'"></svg><video poster="{address}/poster"></video>
<meta http-equiv="refresh" content="0; url={address}/refresh"></div></details>"""


def _extra_threads():
    ordinary, leaver = User(801, "Sample User 801"), User(802, "Sample Leaver")
    markup = f'</pre><img src="{watcher().endpoint}/text" onerror="document.title=1">'
    common = {"created": CREATED, "tags": ["sample"]}
    yield Thread(
        id=HOSTILE,
        title=f"A title {markup}",
        body=NO_TABLE + hostile_html(watcher().endpoint),
        author=User(803, f"Sample {markup}"),
        comments=[Comment(id=80001, text=markup, author=ordinary, created=CREATED)],
        **common,
    )
    yield Thread(
        id=WITH_FORGOTTEN,
        title="A thread that was partly forgotten",
        body="<p>Thanks to Sample Leaver for the recipe.</p>",
        author=ordinary,
        answers=[
            Post(id=5003, body=f"<p>Use less salt.</p>{WIDE}", author=leaver, created=CREATED),
            Post(id=5004, body="<p>A regretted answer.</p>", author=ordinary, created=CREATED),
        ],
        **common,
    )


def review_network():
    network = demo_network()
    network.sites[SITE].threads |= {thread.id: thread for thread in _extra_threads()} | synthetic_site(
        30
    ).threads
    next(iter(network.sites["math.stackexchange.com"].threads.values())).body += _FORMULAS
    return network


@cache
def _imported(folder):
    dumps = [str(write_dump(site, folder / "dumps")) for site in review_network().sites.values()]
    lake = str(folder / "lake")
    run_import(ImportSettings(lake=lake, paths=dumps))
    run_forget(ForgetSettings(lake=lake, urls=[f"https://{SITE}/users/802", f"https://{SITE}/a/5004"]))
    return lake


def review_lake(spark, tmp_path_factory, *, assembled):
    lake = Lake(spark, _imported(tmp_path_factory.getbasetemp() / "review"))
    if assembled and not lake.exists(THREADS):
        update_threads(lake)
    return lake


def shipped_threads(release):
    shards = sorted(release.glob("threads/*/*.jsonl"))
    threads = [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]
    return {(thread["site"], thread["question_id"]): thread for thread in threads}
