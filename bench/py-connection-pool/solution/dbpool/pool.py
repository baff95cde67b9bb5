"""A bounded pool of connections, shared between threads."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Exhausted(Exception):
    """No connection became free in time."""


class Pool(Generic[T]):
    def __init__(self, connect: Callable[[], T], size: int) -> None:
        self._connect = connect
        self._spare = size
        self._idle: list[T] = []
        self._changed = threading.Condition()

    def acquire(self, timeout: float | None = None) -> T:
        """Reuse an idle connection or open one, waiting up to timeout for a slot."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._idle or self._spare, timeout):
                raise Exhausted
            if self._idle:
                return self._idle.pop()
            self._spare -= 1
        try:
            return self._connect()
        except BaseException:
            with self._changed:
                self._spare += 1
                self._changed.notify()
            raise

    def release(self, connection: T) -> None:
        """Hand a connection back for reuse."""
        with self._changed:
            self._idle.append(connection)
            self._changed.notify()
