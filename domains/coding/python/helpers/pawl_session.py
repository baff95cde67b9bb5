"""What the reporters of all runners share: the scope of the run, and the way to tell Pawl about it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

import pawl_hook

PROJECT = os.environ["PAWL_PYTHON_PROJECT"]

_append = pawl_hook.appender(os.environ["PAWL_PYTHON_EVENTS"])
_encode = json.JSONEncoder().encode
_environment = os.environ
_claimed = False


class Scope:
    """The part of the suite that Pawl asks for. Paths and names are relative to the project."""

    def __init__(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            asked = json.load(file)
        self.files: list[str] = asked.get("files") or []
        self.tests: list[str] = asked.get("tests") or []
        self.plants: list[str] = asked.get("plants") or []
        self.ignored: list[str] = asked.get("ignored") or []
        self.shard: int = asked.get("shard", {}).get("index", 0)
        self.shards: int = asked.get("shard", {}).get("of", 0)
        # A probe loads the tests and runs none.
        self.probe: bool = asked.get("probe", False)

    def is_partial(self) -> bool:
        return bool(self.files or self.shards or self.probe)

    def is_planted(self, name: str) -> bool:
        return any(plant in name for plant in self.plants)

    def choose(self, names: Iterable[str]) -> set[str]:
        """Returns those of the tests that are to run."""
        if self.probe:
            return set()
        chosen = {name for name in names if self._wants(name)}
        if not self.shards:
            return chosen
        files = sorted({file_of(name) for name in chosen})
        own = set(files[self.shard :: self.shards])
        return {name for name in chosen if file_of(name) in own}

    def _wants(self, name: str) -> bool:
        if self.files and file_of(name) not in self.files:
            return False
        return not self.tests or self.is_planted(name) or any(test in name for test in self.tests)


SCOPE = Scope(os.environ["PAWL_PYTHON_SCOPE"])


def file_of(name: str) -> str:
    return name.partition("::")[0]


def tell(kind: str, **fields: object) -> None:
    _append(_encode({"kind": kind, **fields}).encode("ascii"))


def begin_test(name: str | None) -> None:
    if pawl_hook.watcher:
        pawl_hook.watcher.begin_test()
    tell("started", id=name)


def end_test(passed: bool) -> None:
    if pawl_hook.watcher:
        pawl_hook.watcher.end_test(passed)
        tell("finished")


def shorten(text: str) -> str:
    return text if len(text) < 8000 else text[:4000] + "\n...\n" + text[-4000:]


def claim() -> bool:
    """Makes the caller the runner that reports, unless it was started by a test of that runner."""
    global _claimed
    if _claimed:
        return False
    _claimed = True
    _environment["PAWL_PYTHON_NESTED"] = "1"
    tell("began")
    return True


def release() -> None:
    global _claimed
    _claimed = False
    _environment.pop("PAWL_PYTHON_NESTED", None)
