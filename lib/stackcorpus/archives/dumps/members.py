"""What the readers of .7z and .zip archives give."""

from typing import NamedTuple

Chunk = tuple[str, bytes]  # A member's name, and its next bytes.


class Member(NamedTuple):
    name: str
    size: int  # Unpacked.
    crc: int | None
    block: int  # Members of one block are packed as one stream, and so are read together.
