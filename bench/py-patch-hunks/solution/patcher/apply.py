"""Apply unified diffs."""

from collections.abc import Iterable, Sequence

from .hunks import parse


class Conflict(Exception):
    """The file is not the one that the diff was made from."""


def apply_patch(lines: Sequence[str], diff: Iterable[str]) -> list[str]:
    """Return the patched lines, leaving the argument as it was."""
    result = list(lines)
    for hunk in reversed(parse(diff)):
        # An empty range names the line before it.
        start = hunk.start - 1 if hunk.old else hunk.start
        end = start + len(hunk.old)
        if end > len(lines) or result[start:end] != hunk.old:
            raise Conflict(f"hunk at line {hunk.start} does not match")
        result[start:end] = hunk.new
    return result
