"""What each target was last built from."""

import hashlib
import json
from pathlib import Path

from .rules import Rule


def fingerprint(rule: Rule, contents: list[bytes]) -> str:
    hashes = [hashlib.sha256(data).hexdigest() for data in contents]
    recipe = json.dumps([rule.command, rule.inputs, hashes])
    return hashlib.sha256(recipe.encode()).hexdigest()


class State:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._built: dict[str, str] = {}
        if path.exists():
            self._built = json.loads(path.read_text())

    def is_current(self, target: str, mark: str) -> bool:
        return self._built.get(target) == mark

    def record(self, target: str, mark: str) -> None:
        self._built[target] = mark

    def save(self) -> None:
        scratch = self._path.with_suffix(".tmp")
        scratch.write_text(json.dumps(self._built, sort_keys=True))
        scratch.replace(self._path)
