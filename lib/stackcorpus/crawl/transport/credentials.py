"""The Crawlbase token and the API's key: where they come from, and how they stay out of sight."""

import logging
import os
import secrets

from stackcorpus.crawl.settings import ApiSettings, FetchSettings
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
    if settings.via == "api":
        return find_api_key(settings)
    if not given and settings.token_secret:
        given = _databricks_secret(settings.token_secret, "--token-secret", "CRAWLBASE_TOKEN")
    if text := (given or os.environ.get("CRAWLBASE_TOKEN", "")).strip():
        return Token(text)
    raise UsageError("Set CRAWLBASE_TOKEN (on Databricks, --token-secret SCOPE/KEY), or use --via direct.")


def find_api_key(settings: ApiSettings) -> Token | None:
    key = settings.api_key
    if not key and settings.api_key_secret:
        key = _databricks_secret(settings.api_key_secret, "--api-key-secret", "STACKCORPUS_API_KEY")
    return Token(key.strip()) if key else None


def _databricks_secret(name: str, option: str, variable: str) -> str:
    if "DATABRICKS_RUNTIME_VERSION" not in os.environ:
        raise UsageError(f"{option} works on Databricks only. Elsewhere, set {variable}.")
    from databricks.sdk.runtime import dbutils  # type: ignore[import-not-found,import-untyped,unused-ignore]

    return str(dbutils.secrets.get(*name.split("/")))


def _has_no_credential(record: logging.LogRecord) -> bool:
    return "token=" not in record.getMessage()


def keep_credentials_out_of_logs() -> None:
    """Crawlbase's token travels in the URL, which urllib3 logs."""
    for name in ("urllib3.connectionpool", "urllib3.connection", "urllib3.response"):
        logging.getLogger(name).addFilter(_has_no_credential)
