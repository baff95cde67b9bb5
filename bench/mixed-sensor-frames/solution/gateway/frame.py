"""The contents of one frame."""

import re
import struct
from typing import NamedTuple


class Reading(NamedTuple):
    sensor: int
    centidegrees: int


class BadFrame(ValueError):
    pass


def parse(frame: bytes) -> Reading:
    """Decode the bytes between two END markers."""
    if re.search(b"\xdb(?![\xdc\xdd])", frame):
        raise BadFrame("bad escape")
    # ESC is restored last, so that it cannot start another escape.
    body = frame.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
    if len(body) != 5:
        raise BadFrame("wrong length")
    sensor, centidegrees, checksum = struct.unpack(">HhB", body)
    if sum(body[:4]) % 256 != checksum:
        raise BadFrame("wrong sum")
    return Reading(sensor, centidegrees)
