import threading
import unittest
from collections.abc import Callable
from concurrent.futures import Future
from unittest.mock import Mock

from dbpool.pool import Exhausted, Pool


def spawn(action: Callable[[], object]) -> Future[object]:
    future: Future[object] = Future()

    def run() -> None:
        try:
            future.set_result(action())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class OracleTest(unittest.TestCase):
    def test_failures_keep_the_size(self) -> None:
        pool: Pool[str] = Pool(
            Mock(side_effect=[OSError(), OSError(), OSError(), "a", "b", "c"]), 2
        )
        for _ in range(3):
            self.assertRaises(OSError, pool.acquire, 0)
        self.assertEqual([pool.acquire(0), pool.acquire(0)], ["a", "b"])
        self.assertRaises(Exhausted, pool.acquire, 0)

    def test_slow_connect(self) -> None:
        entered, finish = threading.Event(), threading.Event()
        self.addCleanup(finish.set)

        def connect() -> object:
            if not entered.is_set():
                entered.set()
                finish.wait()
                raise OSError
            return object()

        pool = Pool(connect, 2)
        slow = spawn(pool.acquire)
        self.assertTrue(entered.wait(3))
        other = spawn(lambda: pool.acquire(0)).result(3)
        self.assertIsInstance(spawn(lambda: pool.acquire(0)).exception(3), Exhausted)
        spawn(lambda: pool.release(other)).result(3)
        self.assertIs(spawn(lambda: pool.acquire(0)).result(3), other)
        waiter = spawn(pool.acquire)
        self.assertRaises(TimeoutError, waiter.result, 0.2)
        finish.set()
        self.assertIsInstance(slow.exception(3), OSError)
        self.assertIsNot(waiter.result(3), other)
