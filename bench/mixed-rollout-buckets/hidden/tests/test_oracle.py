import json
import subprocess
import unittest

from analytics.rollout import bucket, enabled

USERS = ["", " Ann\t", "Émile", "STRAßE", "İz", "李", "😀", "bo\n", "\u00a0bo"]


def service(queries: list[tuple[str, str, float]]) -> list[list[int]]:
    text = "\n".join(
        json.dumps({"flag": f, "user": u, "percent": p}) for f, u, p in queries
    )
    out = subprocess.check_output(["go", "run", "./cmd/decide"], input=text, text=True)
    return [json.loads(line) for line in out.splitlines()]


class OracleTest(unittest.TestCase):
    def agree(self, queries: list[tuple[str, str, float]]) -> None:
        for (flag, user, percent), want in zip(queries, service(queries), strict=True):
            got = [bucket(flag, user), enabled(flag, user, percent)]
            self.assertEqual(got, want, (flag, user, percent))

    def test_names(self) -> None:
        self.agree([(flag, user, 50) for flag in ("search", "Café") for user in USERS])

    def test_percentages_at_the_edge(self) -> None:
        self.agree(
            [
                ("search", f"u{n}", (bucket("search", f"u{n}") + part) / 100)
                for n in range(200)
                for part in (0, 0.4, 0.5, 1)
            ]
        )

    def test_service_is_unchanged(self) -> None:
        answers = service([("search", user, 50) for user in USERS])
        self.assertEqual(
            [answer[0] for answer in answers],
            [4473, 2068, 6104, 7724, 6445, 522, 9172, 2224, 6724],
        )
        self.assertEqual(service([("search", "u0", 72.925)]), [[7292, True]])
