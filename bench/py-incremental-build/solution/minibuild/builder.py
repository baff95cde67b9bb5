"""Bring a target up to date."""

from pathlib import Path

from . import commands
from .errors import MissingInput
from .graph import plan
from .rules import parse
from .state import State, fingerprint


def build(root: Path, goal: str) -> list[str]:
    """Build goal from root's Buildfile and return the targets that ran."""
    rules = parse((root / "Buildfile").read_text())
    if goal not in rules and not (root / goal).exists():
        raise MissingInput(goal)
    state = State(root / ".state.json")
    built: list[str] = []
    for rule in plan(rules, goal):
        contents = [_read(root, name) for name in rule.inputs]
        mark = fingerprint(rule, contents)
        output = root / rule.target
        if output.exists() and state.is_current(rule.target, mark):
            continue
        output.write_bytes(commands.run(rule, contents))
        state.record(rule.target, mark)
        state.save()
        built.append(rule.target)
    return built


def _read(root: Path, name: str) -> bytes:
    try:
        return (root / name).read_bytes()
    except FileNotFoundError:
        raise MissingInput(name) from None
