import unittest

from retrying.errors import GaveUp, Transient
from retrying.policy import Policy
from retrying.runner import retry


class Script:
    def __init__(self, errors: list[Exception], cost: float = 0) -> None:
        self.errors = errors
        self.cost = cost
        self.calls = 0
        self.sleeps: list[float] = []

    def now(self) -> float:
        return 500 + self.calls * self.cost + sum(self.sleeps)

    def action(self) -> str:
        self.calls += 1
        if self.calls <= len(self.errors):
            raise self.errors[self.calls - 1]
        return "ok"

    def run(self, policy: Policy) -> str:
        return retry(self.action, policy, self.now, self.sleeps.append)


class OracleTest(unittest.TestCase):
    def test_giving_up(self) -> None:
        cases = [
            (Policy(attempts=1), 0, []),
            (Policy(attempts=5, cap=3), 0, [1, 2, 3, 3]),
            (Policy(attempts=9, deadline=3), 0, [1, 2]),
            (Policy(attempts=9, deadline=6), 2, [1]),
        ]
        for policy, cost, sleeps in cases:
            script = Script([Transient() for _ in range(9)], cost)
            with self.assertRaises(GaveUp) as caught:
                script.run(policy)
            self.assertEqual(script.sleeps, sleeps)
            self.assertEqual(caught.exception.attempts, len(sleeps) + 1)
            self.assertIs(caught.exception.__cause__, script.errors[len(sleeps)])

    def test_retry_after(self) -> None:
        script = Script([Transient(60), Transient(0.5), Transient()])
        self.assertEqual(script.run(Policy(attempts=4)), "ok")
        self.assertEqual(script.sleeps, [60, 2, 4])
        script = Script([Transient(60)])
        with self.assertRaises(GaveUp):
            script.run(Policy(deadline=59))
        self.assertEqual(script.sleeps, [])

    def test_other_errors(self) -> None:
        script = Script([Transient(), KeyError()])
        with self.assertRaises(KeyError):
            script.run(Policy())
        self.assertEqual(script.sleeps, [1])
