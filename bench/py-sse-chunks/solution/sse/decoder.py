"""An incremental decoder for server-sent events."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    name: str
    data: str


class Decoder:
    def __init__(self) -> None:
        self._pending = b""
        self._after_cr = False
        self._name = ""
        self._data: list[str] = []

    def feed(self, chunk: bytes) -> list[Event]:
        """Take the next bytes and return the events that they complete."""
        if not chunk:
            return []
        raw = self._pending + (chunk.removeprefix(b"\n") if self._after_cr else chunk)
        self._after_cr = chunk.endswith(b"\r")
        *complete, self._pending = (
            raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
        )
        lines = [line.decode(errors="replace") for line in complete]
        return [event for line in lines if (event := self._line(line))]

    def _line(self, line: str) -> Event | None:
        if not line:
            name, data = self._name or "message", self._data
            self._name, self._data = "", []
            return Event(name, "\n".join(data)) if data else None
        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if field == "event":
            self._name = value
        elif field == "data":
            self._data.append(value)
        return None
