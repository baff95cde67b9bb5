import unittest

from sse.decoder import Decoder, Event

STREAM = ": hi\r\nevent: é\r\ndata: a\u2028😀\x0c\r\ndata:  b\r\n\ndata:c\r\revent: x\n\ndata\n\r\ndata: open".encode()
EVENTS = [Event("é", "a\u2028😀\x0c\n b"), Event("message", "c"), Event("message", "")]


class OracleTest(unittest.TestCase):
    def test_every_pair_of_cuts(self) -> None:
        for i in range(len(STREAM) + 1):
            for j in range(i, len(STREAM) + 1):
                decoder = Decoder()
                chunks = [STREAM[:i], STREAM[i:j], STREAM[j:]]
                self.assertEqual(
                    [e for c in chunks for e in decoder.feed(c)], EVENTS, chunks
                )

    def test_prompt_delivery(self) -> None:
        decoder = Decoder()
        self.assertEqual(decoder.feed(b"data: a\r\n\r"), [Event("message", "a")])
        self.assertEqual(decoder.feed(b"\n"), [])

    def test_invalid_bytes_are_replaced(self) -> None:
        self.assertEqual(
            Decoder().feed(b"data: \xff\n\n"), [Event("message", "\ufffd")]
        )
