import unittest

from money.split import allocate, format_cents


class OracleTest(unittest.TestCase):
    def test_shares(self) -> None:
        cases = [
            (100, [1, 2], [33, 67]),
            (5, [0, 1, 1], [0, 3, 2]),
            (2, [1, 1, 1], [1, 1, 0]),
            (10, [4, 2, 1], [6, 3, 1]),
            (10, [1, 4, 2], [1, 6, 3]),
            (0, [2, 5], [0, 0]),
            (3 * 10**30 + 2, [1, 1, 1], [10**30 + 1, 10**30 + 1, 10**30]),
            (1, [10**20, 10**20 + 1], [0, 1]),
        ]
        for total, weights, want in cases:
            self.assertEqual(allocate(total, weights), want)
            self.assertEqual(allocate(-total, weights), [-share for share in want])

    def test_sums(self) -> None:
        for total in range(-200, 200):
            self.assertEqual(sum(allocate(total, (3, 7, 0, 11, 2))), total)

    def test_existing_behaviour(self) -> None:
        for weights in ([], [0, 0], [2, -1]):
            with self.assertRaises(ValueError):
                allocate(1, weights)
        self.assertEqual(format_cents(-5), "-0.05")
