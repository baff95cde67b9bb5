import unittest
from unittest.mock import Mock

from dbpool.pool import Pool


class OutageTest(unittest.TestCase):
    def test_failed_connect_frees_its_slot(self) -> None:
        pool: Pool[str] = Pool(Mock(side_effect=[OSError(), "db"]), 1)
        with self.assertRaises(OSError):
            pool.acquire(0)
        self.assertEqual(pool.acquire(0), "db")
