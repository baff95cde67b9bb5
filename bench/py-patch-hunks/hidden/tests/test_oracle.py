import random
import unittest
from difflib import unified_diff

from patcher.apply import Conflict, apply_patch


class OracleTest(unittest.TestCase):
    def test_round_trips(self) -> None:
        rng = random.Random(3)
        words = ["a", "b", "c", "", " d", "-- note", "++ i", "---", "@@ -1 +1 @@"]
        for _ in range(400):
            old, new = (
                [w + "\n" for w in rng.choices(words, k=rng.randrange(14))]
                for _ in range(2)
            )
            for context in (0, 1, 3):
                given = list(old)
                self.assertEqual(
                    apply_patch(given, unified_diff(old, new, "a", "b", n=context)), new
                )
                self.assertEqual(given, old)

    def test_conflicts(self) -> None:
        old = ["a\n", "b\n", "c\n"]
        diff = list(unified_diff(old, ["a\n", "x\n", "c\n"]))
        for other in ([], old[:2], ["z\n", *old], ["a\n", "B\n", "c\n"]):
            self.assertRaises(Conflict, apply_patch, other, diff)

    def test_garbage(self) -> None:
        self.assertRaises(ValueError, apply_patch, [], ["nonsense\n"])
