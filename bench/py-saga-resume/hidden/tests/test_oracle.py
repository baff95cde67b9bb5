import tempfile
import unittest
from functools import partial
from pathlib import Path

from saga.journal import Journal
from saga.runner import Step, run


class Crash(BaseException):
    pass


class OracleTest(unittest.TestCase):
    def check(
        self,
        faults: dict[str, type[BaseException]],
        escapes: list[type[BaseException]],
        outcome: str,
        effects: str,
    ) -> None:
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "log"
        log: list[str] = []

        def effect(name: str) -> None:
            if name in faults:
                raise faults.pop(name)
            log.append(name)

        steps = [
            Step(n, partial(effect, n), partial(effect, n.upper())) for n in "bdac"
        ]
        for error in escapes:
            self.assertRaises(error, run, steps, Journal(path))
        for _ in range(2):
            self.assertEqual(run(steps, Journal(path)), outcome)
            self.assertEqual("".join(log), effects)

    def test_crash_going_forward(self) -> None:
        for name in "bdac":
            self.check({name: Crash}, [Crash], "committed", "bdac")

    def test_rollback(self) -> None:
        self.check({"b": OSError}, [], "aborted", "")
        self.check({"a": OSError}, [], "aborted", "bdDB")
        self.check({"a": Crash, "c": OSError}, [Crash], "aborted", "bdaADB")

    def test_interrupted_rollback(self) -> None:
        for name in "ADB":
            for error in (Crash, KeyError):
                self.check({"c": OSError, name: error}, [error], "aborted", "bdaADB")
