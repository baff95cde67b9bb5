"""Settings as JSON."""

import json

from .migrations import CURRENT, upgrade
from .model import Settings, SettingsError


def loads(text: str) -> Settings:
    try:
        document = json.loads(text)
    except ValueError as error:
        raise SettingsError(str(error)) from error
    if not isinstance(document, dict):
        raise SettingsError("expected an object")
    upgrade(document)
    host = document.pop("host", None)
    if not isinstance(host, str):
        raise SettingsError("host must be a string")
    port = document.pop("port", None)
    if type(port) is not int or not 1 <= port <= 65535:
        raise SettingsError("port must be an integer from 1 to 65535")
    timeout_ms = document.pop("timeout_ms", None)
    if not isinstance(timeout_ms, int):
        raise SettingsError("timeout_ms must be an integer")
    return Settings(host, port, timeout_ms, document)


def dumps(settings: Settings) -> str:
    known = {
        "version": CURRENT,
        "host": settings.host,
        "port": settings.port,
        "timeout_ms": settings.timeout_ms,
    }
    return json.dumps(settings.extra | known, indent=2, sort_keys=True)
