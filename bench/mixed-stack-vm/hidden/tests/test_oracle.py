import subprocess
import unittest

from rulec.compiler import compile_source
from rulec.errors import CompileError

LIMITS = "top = 9223372036854775807\nlow = -top - 1\n"
PRIMES = """
n = 1
while 1:
    n = n + 1
    d = 1
    while d < n:
        d = d + 1
        if n % d == 0:
            break
    if n > 40:
        break
    if d < n or n == 7:
        continue
    print(n)
while n and 0:
    print(-1)
print(n)
"""


def vm(code: bytes) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        ["cargo", "run", "--offline", "--quiet"],
        input=code,
        capture_output=True,
        timeout=60,
        check=False,
    )


class OracleTest(unittest.TestCase):
    def prints(self, code: bytes, want: list[int]) -> None:
        result = vm(code)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual([int(line) for line in result.stdout.split()], want)

    def like_python(self, source: str) -> None:
        want: list[int] = []
        exec(source, {"print": want.append})
        self.prints(compile_source(source), want)

    def test_loops(self) -> None:
        self.like_python(PRIMES)

    def test_short_circuits(self) -> None:
        self.like_python("print(0 and 1 // 0)\nprint(5 or 1 // 0)\nprint(1 or unset)")
        self.like_python(
            "".join(
                f"print(100 - ({a} {p} {b} {q} {c}))\n"
                for a in (0, 2)
                for b in (0, -3)
                for c in (0, 4)
                for p in ("and", "or")
                for q in ("and", "or")
            )
        )

    def test_division(self) -> None:
        self.like_python(
            "".join(
                f"print({a} // {b})\nprint({a} % {b})\n"
                for a in range(-7, 8)
                for b in (-3, -1, 2)
            )
        )

    def test_wide_values(self) -> None:
        cases = [
            "32767",
            "32768",
            "-4294967296",
            "low",
            "low % -1",
            "low // top",
            "top % low",
            "low % top",
        ]
        self.like_python(LIMITS + "".join(f"print({case})\n" for case in cases))

    def test_long_jumps(self) -> None:
        body = "  x = x + 1\n" * 9000
        self.like_python(
            f"x = 0\ni = 0\nwhile i < 3:\n i = i + 1\n if i % 2:\n{body} print(x)"
        )

    def test_faults(self) -> None:
        for case, message in [
            ("top + 1", b"overflow"),
            ("low // -1", b"overflow"),
            ("-low", b"overflow"),
            ("1 and 1 % 0", b"division by zero"),
            ("0 or unset", b"unassigned variable"),
        ]:
            result = vm(compile_source(f"{LIMITS}print({case})"))
            self.assertEqual(result.returncode, 1, case)
            self.assertIn(b"error: " + message, result.stderr)

    def test_refusals(self) -> None:
        for source in (
            "x = 9223372036854775808",
            "if 1: break",
            "while 0: x = 1\ncontinue",
            "while 0: x = 1\nelse: x = 2",
        ):
            self.assertRaises(CompileError, compile_source, source)

    def test_deployed_file(self) -> None:
        skipped = b"\xff" * 200
        code = b"RULE\x01\xfe\xff\x03\x09\x01\x00\x00\x06\xc8" + skipped
        code += b"\x05\xc8" + skipped + b"\x02\x09\x01\x00\x01\x12\x04\x00"
        self.prints(code, [-512])
