"""A copy of the server's contents, kept in a directory."""

import json
from pathlib import Path
from typing import Any

from .transport import Transport


class Replica:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        state = self._read("state") or {"cursor": None, "data": {}}
        self._cursor = state["cursor"]
        self.data: dict[str, str] = state["data"]

    def pull(self, send: Transport, limit: int = 100) -> int:
        """Catch up, one request a page, and return how many changes came."""
        received = 0
        while True:
            page = send({"op": "changes", "cursor": self._cursor, "limit": limit})
            if page["reset"]:
                self.data.clear()
            for change in page["changes"]:
                if change.get("deleted"):
                    self.data.pop(change["key"], None)
                else:
                    self.data[change["key"]] = change["value"]
            received += len(page["changes"])
            self._cursor = page["cursor"]
            self._write("state", {"cursor": self._cursor, "data": self.data})
            if not page["more"]:
                return received

    def _read(self, name: str) -> Any:
        path = self._directory / f"{name}.json"
        return json.loads(path.read_text()) if path.exists() else None

    def _write(self, name: str, value: object) -> None:
        scratch = self._directory / f"{name}.tmp"
        scratch.write_text(json.dumps(value))
        scratch.replace(self._directory / f"{name}.json")
