import struct
import subprocess
import unittest

from gateway.decoder import Decoder

READINGS = [
    (sensor, value)
    for sensor in (0, 0xC0DB, 0xDBDC, 0xDBDD, 0xFFFF)
    for value in (-32768, *range(-130, 130), 32767)
]


def frame(sensor: int, value: int) -> bytes:
    body = struct.pack(">Hh", sensor, value)
    body += bytes([sum(body) % 256])
    return (
        b"\xc0"
        + body.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc")
        + b"\xc0"
    )


class OracleTest(unittest.TestCase):
    def check(self, stream: bytes, want: list[tuple[int, int]], dropped: int) -> None:
        for size in (1, 2, 5, len(stream)):
            decoder = Decoder()
            got = [
                reading
                for at in range(0, len(stream), size)
                for reading in decoder.feed(stream[at : at + size])
            ]
            self.assertEqual((len(got), decoder.dropped), (len(want), dropped))
            for reading, expected in zip(got, want):
                self.assertEqual((reading.sensor, reading.centidegrees), expected)

    def test_firmware_to_gateway(self) -> None:
        lines = "".join(f"{sensor} {value}\n" for sensor, value in READINGS)
        stream = subprocess.check_output(
            ["cargo", "run", "--offline", "--quiet"], input=lines.encode()
        )
        self.assertEqual(stream, b"".join(frame(*reading) for reading in READINGS))
        self.check(stream, READINGS, 0)

    def test_damage(self) -> None:
        for bad in (
            "0001000204",
            "0001",
            "000100020300",
            "db",
            "db000000db",
            "00db0001dc",
        ):
            stream = frame(1, 2) + bytes.fromhex(f"{bad} c0 {bad}") + frame(3, -4)
            self.check(stream, [(1, 2), (3, -4)], 2)
