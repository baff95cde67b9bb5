import unittest

from sse.decoder import Decoder, Event


class ChunkingTest(unittest.TestCase):
    def test_byte_by_byte(self) -> None:
        decoder = Decoder()
        stream = "data: é\r\ndata: b\r\n\r\n".encode()
        events = [e for byte in stream for e in decoder.feed(bytes([byte]))]
        self.assertEqual(events, [Event("message", "é\nb")])
