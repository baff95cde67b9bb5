import random
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

from replica.client import Replica
from replica.transport import Message, connect


class OracleTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.send = self.enterContext(connect(["go", "run", "./cmd/server"]))
        self.model: dict[str, str] = {}
        for key in "abcdef":
            self.put(key, "")

    def put(self, key: str, value: str) -> None:
        self.send({"op": "put", "key": key, "value": value})
        self.model[key] = value

    def delete(self, key: str) -> None:
        self.send({"op": "delete", "key": key})
        self.model.pop(key, None)

    def compact(self) -> None:
        self.assertEqual(self.send({"op": "compact"}), {"keys": len(self.model)})

    def pull(
        self, limit: int, before: Callable[[int], None] = lambda page: None
    ) -> int:
        pages = 0

        def send(request: Message) -> Message:
            nonlocal pages
            self.assertLess(pages, 200, "the pull does not end")
            before(pages)
            pages += 1
            return self.send(request)

        replica = Replica(self.directory)
        received = replica.pull(send, limit)
        self.assertEqual(replica.data, self.model)
        self.assertEqual(Replica(self.directory).data, self.model)
        self.assertLessEqual(received, pages * limit)
        return received

    def test_seen_deletions_cause_no_restart(self) -> None:
        self.assertEqual(self.pull(2), 6)
        self.delete("a")
        self.delete("b")
        self.assertEqual(self.pull(1), 2)
        self.put("c", "new")
        self.compact()
        self.assertEqual(self.pull(2), 1)

    def test_interrupted_restart(self) -> None:
        def cut(page: int) -> None:
            if page == 3:
                raise ConnectionError

        self.pull(9)
        self.delete("c")
        self.compact()
        self.assertRaises(ConnectionError, self.pull, 1, cut)
        # Two or three of the five keys came, as the restart may cost a request.
        self.assertIn(self.pull(1), (2, 3))
        self.assertEqual(self.pull(1), 0)

    def test_everything_compacted_away(self) -> None:
        self.pull(9)
        for key in "abcdef":
            self.delete(key)
        self.compact()
        self.assertEqual(self.pull(1), 0)

    def test_writes_between_pages(self) -> None:
        rng = random.Random(5)

        def churn(page: int) -> None:
            for _ in range(rng.randrange(5) if page < 4 else 0):
                key, roll = rng.choice("abcdefgh"), rng.random()
                if roll < 0.5:
                    self.put(key, str(roll))
                elif roll < 0.8:
                    self.delete(key)
                else:
                    self.compact()

        for _ in range(100):
            self.pull(rng.randint(1, 3), churn)
