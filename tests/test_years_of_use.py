"""Random sequences of what users do to a lake, with outages and kills among them."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from hashlib import sha256

import pytest

from stackcorpus.demo.model import Network, Thread
from stackcorpus.release.manifest import listed_files, read_manifest
from stackcorpus.storage import Place
from support.commands import stackcorpus, threads_in
from support.dump_writer import write_dump
from support.standin import OUTAGES, StandIn
from support.synthetic import USERS, moment, synthetic_site

EVENTS = ("fetch", "refresh", "outage", "newer_dump", "poorer_dump", "forget", "sample", "build", "kill")


class Story:
    def __init__(self, server, site, folder, seed):
        self.server, self.site, self.folder, self.chance = server, site, folder, random.Random(seed)
        self.lake, self.out = ("--lake", folder / "lake"), folder / "release"
        self.fetching = ("fetch", *self.lake, "--site", site.host, "--endpoint", server.endpoint)
        self.fetching += ("--max-attempts", 2, "--backoff", 0)
        self.building = ("build", *self.lake, "--out", self.out, "--overwrite")
        self.stored, self.forgotten = set(), set()

    def fetch(self):
        stackcorpus(*self.fetching)
        self.stored = self.stored or set(self.site.threads)

    def refresh(self):
        self.change_the_site()
        stackcorpus(*self.fetching, "--refresh")
        self.stored |= set(self.site.threads)

    def outage(self):
        self.server.behaviour.outage = self.chance.choice(OUTAGES)
        with suppress(AssertionError):  # It may well fail.
            stackcorpus(*self.fetching, "--refetch-before", moment(time.time() + 1))
        self.server.behaviour.outage = None

    def newer_dump(self):
        stackcorpus("import", *self.lake, self.dump())
        self.stored |= set(self.site.threads)

    def poorer_dump(self):
        self.newer_dump()
        stackcorpus("import", *self.lake, self.dump() / "Posts.xml", status=1)

    def forget(self):
        self.forgotten.add(question := self.chance.choice(sorted(self.stored)))
        stackcorpus("forget", *self.lake, f"https://{self.site.host}/q/{question}", "--allow-unknown")

    def sample(self):
        stackcorpus("sample", *self.lake, "--out", self.folder / "sample", "--overwrite", "--threads", 3)

    def build(self, *options):
        stackcorpus(*self.building, *options)
        shipped = {thread["question_id"] for thread in threads_in(self.out)}
        assert shipped >= (self.stored & self.site.threads.keys()) - self.forgotten
        assert not shipped & self.forgotten

    def kill(self):
        """Ends a real process, with its JVM, once it has changed some files. Then runs it again."""
        self.change_the_site()
        commands = [
            (*self.building, "--full"),
            (*self.fetching, "--refresh"),
            ("import", *self.lake, self.dump()),
        ]
        (command,) = self.chance.choices(commands, (3, 1, 1))
        watched = self.chance.choice([self.out, self.folder]) if command[0] == "build" else self.folder
        environment = {name: value for name, value in os.environ.items() if not name.startswith("SPARK_")}
        process = subprocess.Popen(
            [sys.executable, "-m", "stackcorpus", *map(str, command)], env=environment, process_group=0
        )
        seen, changes = None, self.chance.randint(3, 12)
        while changes and process.poll() is None:
            files = [names for _, _, names in os.walk(watched)]
            seen, changes = files, changes - (files != seen)
            time.sleep(0.01)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        print("ended", command[0], "with", process.wait())
        if (self.out / "manifest.json").exists():
            self.require_a_whole_release()
        stackcorpus(*command)

    def change_the_site(self):
        threads, now = self.site.threads, moment(time.time())
        number = max(post.id for thread in threads.values() for post in thread.posts) + 1
        self.site.add(
            Thread(id=number, title="New", tags=["new"], body="<p>New</p>", author=USERS[0], created=now)
        )
        edited, deleted = self.chance.sample(sorted(threads)[:-1], 2)
        threads[edited].body, threads[edited].edited = f"<p>As of {now}</p>", now
        if not threads[deleted].answers:
            del threads[deleted]

    def dump(self):
        time.sleep(1)  # Dumps are dated to the second.
        self.change_the_site()
        return write_dump(self.site, self.folder / f"dump-{time.time_ns()}")

    def require_a_whole_release(self):
        for path, file in listed_files(read_manifest(Place(str(self.out)))).items():
            assert sha256((self.out / path).read_bytes()).hexdigest() == file["sha256"]


def tell(events, seed, folder, monkeypatch):
    site = synthetic_site(30, seed=seed, long_every=0)
    with StandIn(Network(site)) as server:
        monkeypatch.setenv("CRAWLBASE_TOKEN", server.token)
        story = Story(server, site, folder, seed)
        story.fetch()
        story.build()
        for event in (*events, "build"):
            print(event)
            getattr(story, event)()
            story.require_a_whole_release()
    stackcorpus("verify", story.out)


@pytest.mark.slow
def test_a_short_sequence_loses_nothing(spark, tmp_path, monkeypatch):
    tell(random.Random(0).sample(("refresh", "outage", "poorer_dump", "forget"), 4), 0, tmp_path, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_a_long_sequence_with_kills_loses_nothing(spark, tmp_path, monkeypatch, seed):
    events = [*EVENTS, *EVENTS, "outage", "build", "kill"]
    tell(random.Random(seed).sample(events, len(events)), seed, tmp_path, monkeypatch)
