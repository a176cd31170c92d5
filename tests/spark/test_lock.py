import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.spark.lock import locked
from stackcorpus.storage import Place

HOLD = """
import sys
from stackcorpus.spark.lock import locked
from stackcorpus.storage import Place
with locked(Place(sys.argv[1]), "export"):
    print(flush=True)
    input()
"""


def test_a_holder_blocks_until_it_is_killed(tmp_path):
    command = [sys.executable, "-c", HOLD, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        refused = pytest.raises(StackcorpusError, match=f"Another `export` .*process {holder.pid}")
        with refused, locked(Place(str(tmp_path)), "views"):
            pass
        holder.kill()
    with locked(Place(str(tmp_path)), "export"):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_claim_from_another_machine_counts_while_it_is_renewed(tmp_path):
    (claim := tmp_path / ".lock+build+elsewhere+1+1+abc").touch()
    os.utime(claim, (0, time.time() - 200))
    with pytest.raises(StackcorpusError, match="within 5 minutes"), locked(Place(str(tmp_path)), "build"):
        pass
    os.utime(claim, (0, time.time() - 400))
    with locked(Place(str(tmp_path)), "build"):
        assert not claim.exists()


def test_of_several_that_start_together_no_two_hold_it(tmp_path):
    start, holders = Barrier(4), []

    def contend(_):
        start.wait()
        try:
            with locked(Place(str(tmp_path)), "build"):
                holders.append(1)
                time.sleep(0.05)
                return holders.pop() + len(holders)
        except StackcorpusError:
            return 0

    with ThreadPoolExecutor(4) as pool:
        assert {max(pool.map(contend, range(4))) for _ in range(5)} == {1}
