"""Read unified diffs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+\d+(?:,\d+)? @@")


@dataclass
class Hunk:
    start: int
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)


def parse(diff: Iterable[str]) -> list[Hunk]:
    hunks: list[Hunk] = []
    for line in diff:
        if not hunks and line.startswith(("---", "+++")):
            continue
        if header := _HEADER.match(line):
            hunks.append(Hunk(int(header[1])))
            continue
        if not hunks or not line.startswith((" ", "-", "+")):
            raise ValueError(f"unexpected line {line!r}")
        if line[0] != "+":
            hunks[-1].old.append(line[1:])
        if line[0] != "-":
            hunks[-1].new.append(line[1:])
    return hunks
