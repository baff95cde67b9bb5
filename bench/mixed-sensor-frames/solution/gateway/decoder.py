"""The receiving side of the sensor link."""

from .frame import BadFrame, Reading, parse


class Decoder:
    def __init__(self) -> None:
        self.dropped = 0
        self._partial = b""

    def feed(self, chunk: bytes) -> list[Reading]:
        """Return the readings whose frames end in this chunk."""
        *frames, self._partial = (self._partial + chunk).split(b"\xc0")
        readings: list[Reading] = []
        for frame in filter(None, frames):
            try:
                readings.append(parse(frame))
            except BadFrame:
                self.dropped += 1
        return readings
