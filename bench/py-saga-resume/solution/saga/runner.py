"""Run steps that either all take effect or are all undone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from .journal import Journal

Outcome = Literal["committed", "aborted"]


@dataclass(frozen=True)
class Step:
    name: str
    action: Callable[[], None]
    undo: Callable[[], None]


def run(steps: Sequence[Step], journal: Journal) -> Outcome:
    if journal.steps("failed"):
        return _roll_back(steps, journal)
    done = journal.steps("done")
    for step in steps:
        if step.name in done:
            continue
        try:
            step.action()
        except Exception:
            journal.record("failed", step.name)
            return _roll_back(steps, journal)
        journal.record("done", step.name)
    return "committed"


def _roll_back(steps: Sequence[Step], journal: Journal) -> Outcome:
    standing = journal.steps("done") - journal.steps("undone")
    for step in reversed(steps):
        if step.name in standing:
            step.undo()
            journal.record("undone", step.name)
    return "aborted"
