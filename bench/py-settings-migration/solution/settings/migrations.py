"""Steps that bring an old document up to the current version."""

import re
from collections.abc import Callable

from .model import SettingsError

Document = dict[str, object]

CURRENT = 3

_SERVER = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]+))(?::([0-9]+))?")


def _timeout_in_milliseconds(document: Document) -> None:
    seconds = document.pop("timeout", 30)
    if not isinstance(seconds, int | float):
        raise SettingsError("timeout must be a number")
    document["timeout_ms"] = round(seconds * 1000)


def _split_server(document: Document) -> None:
    server = document.pop("server", None)
    match = _SERVER.fullmatch(server) if isinstance(server, str) else None
    if match is None:
        raise SettingsError(f"bad server {server!r}")
    document["host"] = match[1] or match[2]
    document["port"] = int(match[3] or 443)


_STEPS: dict[int, Callable[[Document], None]] = {
    1: _timeout_in_milliseconds,
    2: _split_server,
}


def upgrade(document: Document) -> None:
    """Rewrite document in place and remove its version, which defaults to 1."""
    version = document.pop("version", 1)
    if not isinstance(version, int) or not 1 <= version <= CURRENT:
        raise SettingsError(f"unsupported version {version!r}")
    for step in range(version, CURRENT):
        _STEPS[step](document)
