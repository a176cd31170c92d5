"""Keeps two commands from writing to one place at once, on any machine and any store.

Each command leaves a claim and then looks at the others, so of two that overlap, at least one sees its rival.
A killed command blocks nobody: its claim counts only while its process lives, or while it is being renewed.
"""

import os
import socket
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import astuple, dataclass
from threading import Event, Thread
from typing import Protocol, Self
from urllib.parse import quote, unquote

import psutil
from pyarrow import fs

from stackcorpus.errors import BusyError, StackcorpusError
from stackcorpus.storage import Place

_PREFIX = ".lock+"
_RENEWAL_SECONDS = 60
_EXPIRY_SECONDS = 300
_TIE_SECONDS = 2


@dataclass(frozen=True)
class Claim:
    purpose: str
    host: str
    pid: str
    started_at: str
    token: str

    @classmethod
    def ours(cls, purpose: str) -> Self:
        started_at = f"{psutil.Process().create_time():.0f}"
        return cls(purpose, socket.gethostname(), str(os.getpid()), started_at, uuid.uuid4().hex[:8])

    @classmethod
    def named(cls, name: str) -> Self | None:
        parts = list(map(unquote, name.split("+")))
        return cls(*parts) if len(parts) == 5 and (parts[2] + parts[3]).isdecimal() else None

    @property
    def name(self) -> str:
        return "+".join(quote(part, safe="") for part in astuple(self))

    def is_alive(self, age: float) -> bool:
        if self.host != socket.gethostname():
            return age < _EXPIRY_SECONDS
        try:
            process = psutil.Process(int(self.pid))
            is_same = abs(process.create_time() - float(self.started_at)) < 5  # Ids are used again.
            return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error as error:
            return isinstance(error, psutil.AccessDenied)


class Claims(Protocol):
    def renew(self, name: str) -> None: ...

    def remove(self, name: str) -> None: ...

    def times(self) -> dict[str, float]:
        """When each claim was last renewed, all by one clock."""


@dataclass(frozen=True)
class ClaimFiles:
    folder: Place

    def renew(self, name: str) -> None:
        (self.folder / (_PREFIX + name)).write(b"")

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            (self.folder / (_PREFIX + name)).delete()

    def times(self) -> dict[str, float]:
        filesystem, path = self.folder.resolve()
        files = (file for file in filesystem.get_file_info(fs.FileSelector(path)) if file.is_file)
        return {
            f.base_name.removeprefix(_PREFIX): f.mtime_ns / 1e9
            for f in files
            if f.base_name.startswith(_PREFIX)
        }


def locked(place: Place, purpose: str) -> AbstractContextManager[None]:
    """Hold a folder for the command that `purpose` names, or refuse."""
    return claimed(ClaimFiles(place), str(place), purpose, lambda _: True)


@contextmanager
def claimed(claims: Claims, where: str, purpose: str, is_rival: Callable[[str], bool]) -> Iterator[None]:
    """`is_rival` says of another command's purpose whether the two exclude each other."""
    ours, done = Claim.ours(purpose), Event()

    def keep_renewing() -> None:
        while not done.wait(_RENEWAL_SECONDS):
            with suppress(Exception):  # There are four more tries before the claim expires.
                claims.renew(ours.name)

    try:
        claims.renew(ours.name)
    except OSError as error:
        raise StackcorpusError(f"{where} cannot be written: {error}") from error
    renewing = Thread(target=keep_renewing, daemon=True)
    renewing.start()
    try:
        _require_no_rival(claims, where, ours, is_rival)
        yield
    finally:
        done.set()
        renewing.join()
        claims.remove(ours.name)


def _require_no_rival(claims: Claims, where: str, ours: Claim, is_rival: Callable[[str], bool]) -> None:
    deadline = time.monotonic() + _TIE_SECONDS
    while True:
        times, rivals = claims.times(), []
        now = times.pop(ours.name)
        for claim in filter(None, map(Claim.named, times)):
            if not claim.is_alive(now - times[claim.name]):
                claims.remove(claim.name)
            elif is_rival(claim.purpose):
                rivals.append(claim)
        if not rivals:
            return
        # Of two that start together, the later leaves at once, and the earlier waits for that.
        first = min(rivals, key=lambda claim: (times[claim.name], claim.name))
        if (times[first.name], first.name) < (now, ours.name) or time.monotonic() > deadline:
            raise BusyError(_refusal(first, where))
        time.sleep(0.05)


def _refusal(rival: Claim, where: str) -> str:
    holder = f"process {rival.pid} on {rival.host}"
    text = f"Another `{rival.purpose}` is using {where} ({holder}). Wait for it, or stop it."
    if rival.host == socket.gethostname():
        return text
    return f"{text}\nIf it has died, its hold ends within {_EXPIRY_SECONDS // 60} minutes."
