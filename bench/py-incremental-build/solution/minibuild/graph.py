"""The order in which rules run."""

from collections.abc import Mapping

from .errors import CycleError
from .rules import Rule


def plan(rules: Mapping[str, Rule], goal: str) -> list[Rule]:
    """List the rules that goal needs, each after its inputs."""
    order: list[Rule] = []
    done: set[str] = set()
    path: list[str] = []

    def visit(name: str) -> None:
        if name not in rules or name in done:
            return
        if name in path:
            raise CycleError([*path[path.index(name) :], name])
        path.append(name)
        for dependency in rules[name].inputs:
            visit(dependency)
        done.add(path.pop())
        order.append(rules[name])

    visit(goal)
    return order
