import tempfile
import unittest
from pathlib import Path

from minibuild.builder import build
from minibuild.errors import CommandError, CycleError, MissingInput


class OracleTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def make(self, **files: str) -> list[str]:
        for name, text in files.items():
            (self.root / name).write_text(text, encoding="utf-8")
        return build(self.root, "out")

    def test_diamond(self) -> None:
        rules = "out: l r | cat\nl: base | cat\nr: base | cat\nbase: s | upper"
        self.assertEqual(self.make(Buildfile=rules, s="x"), ["base", "l", "r", "out"])
        self.assertEqual(self.make(), [])
        self.assertEqual(self.make(s="X"), ["base"])
        (self.root / "l").unlink()
        self.assertEqual(self.make(), ["l"])

    def test_cycle(self) -> None:
        with self.assertRaises(CycleError) as caught:
            self.make(
                Buildfile="out: a | cat\na: side b | cat\nside: | cat\nb: a | cat"
            )
        self.assertIn(caught.exception.path, (["a", "b", "a"], ["b", "a", "b"]))

    def test_recipe_changes(self) -> None:
        for rule, want in [
            ("a b | cat", "xy"),
            ("b a | cat", "yx"),
            ("b a | upper", "YX"),
            ("b c | upper", "YX"),
        ]:
            self.assertEqual(
                self.make(Buildfile="out: " + rule, a="x", b="y", c="x"), ["out"]
            )
            self.assertEqual((self.root / "out").read_text(), want)

    def test_bytes_moving_between_inputs(self) -> None:
        self.make(Buildfile="out: a b | cat", a="xb", b="y")
        self.assertEqual(self.make(a="x", b="by"), ["out"])

    def test_progress_survives_failure(self) -> None:
        for _ in range(2):
            with self.assertRaises(CommandError):
                self.make(Buildfile="mid: a | upper\nout: mid b | ascii", a="x", b="é")
        self.assertEqual(self.make(b="e"), ["out"])

    def test_missing_input(self) -> None:
        with self.assertRaises(MissingInput):
            self.make(Buildfile="out: nowhere | cat")
