"""The Crawlbase token: where it comes from, and how it stays out of sight."""

import logging
import os
import secrets

from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.errors import UsageError


class Token:
    """Travels to the executors inside the task's function, masked, so that no dump of a plan shows it."""

    def __init__(self, text: str) -> None:
        self._pad = secrets.token_bytes(len(text.encode()))
        self._masked = self._xor(text.encode())

    def reveal(self) -> str:
        return self._xor(self._masked).decode()

    def _xor(self, data: bytes) -> bytes:
        return bytes(a ^ b for a, b in zip(data, self._pad, strict=True))


def find_token(settings: FetchSettings, given: str | None) -> Token | None:
    if settings.via == "direct":
        return None
    if not given and settings.token_secret:
        given = _databricks_secret(*settings.token_secret.split("/"))
    if text := (given or os.environ.get("CRAWLBASE_TOKEN", "")).strip():
        return Token(text)
    raise UsageError("Set CRAWLBASE_TOKEN (on Databricks, --token-secret SCOPE/KEY), or use --via direct.")


def _databricks_secret(scope: str, key: str) -> str:
    if "DATABRICKS_RUNTIME_VERSION" not in os.environ:
        raise UsageError("--token-secret works on Databricks only. Elsewhere, set CRAWLBASE_TOKEN.")
    from databricks.sdk.runtime import dbutils  # type: ignore[import-not-found,import-untyped,unused-ignore]

    return str(dbutils.secrets.get(scope, key))


def _has_no_credential(record: logging.LogRecord) -> bool:
    return not any(name in record.getMessage() for name in ("token=", "key="))


def keep_credentials_out_of_logs() -> None:
    """They travel in the URL, which urllib3 logs."""
    for name in ("urllib3.connectionpool", "urllib3.connection", "urllib3.response"):
        logging.getLogger(name).addFilter(_has_no_credential)
