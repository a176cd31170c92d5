"""A browser's "single file" save: a MIME message whose first HTML part is the page."""

from contextlib import suppress
from datetime import UTC
from email import message_from_bytes
from email.utils import parsedate_to_datetime

from stackcorpus.archives.pages.files import Found, read_page_file


def read_mhtml(location: str) -> Found:
    found = read_page_file(location)
    message = message_from_bytes(found.served)
    for part in message.walk():
        if part.get_content_type() == "text/html" and isinstance(
            page := part.get_payload(decode=True), bytes
        ):
            found.served, found.url = page, str(part.get("Content-Location", "")) or None
            # The browser drops the scripts, and with them the time that the page states.
            with suppress(ValueError):
                time = parsedate_to_datetime(str(message["Date"]))
                found.captured_at = time.replace(tzinfo=time.tzinfo or UTC)
            break
    return found
