"""Gives pytest the folders and markers that a change adds, when it runs under the base's settings.

Pawl leaves them in a comment of the file of settings. Written as settings, a folder would come first on the path, where it
could stand in for the project's own code, and a new pytest.ini would take the place of the base's pyproject.toml.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any

COMMENT = "# pawl-additions: "


class Additions:
    """Collects the comments from the files that pytest looks at in its search for settings."""

    def __init__(self) -> None:
        from _pytest.config import findpaths

        self.folders: list[str] = []
        self.markers: list[str] = []
        # Before pytest 6 there is no such function, and no pythonpath either.
        self.load: Any = getattr(findpaths, "load_config_dict_from_file", None)
        if self.load is not None:
            setattr(findpaths, "load_config_dict_from_file", self.load_with_additions)

    def load_with_additions(self, path: Any) -> Any:
        __tracebackhide__ = True
        with open(path, encoding="utf-8", errors="replace") as file:
            lines = [line for line in file if line.strip()]
        if not lines or not lines[-1].startswith(COMMENT):
            return self.load(path)
        added = json.loads(lines[-1][len(COMMENT) :])
        self.folders += [os.path.normpath(os.path.join(os.path.dirname(path), folder)) for folder in added.get("pythonpath", [])]
        self.markers += added.get("markers", [])
        # A file with nothing but the comment is one that the base does not have.
        return self.load(path) if len(lines) > 1 else None

    def apply(self, config: Any) -> None:
        from _pytest.config import findpaths

        if self.load is not None:
            setattr(findpaths, "load_config_dict_from_file", self.load)
        sys.path.extend(self.folders)
        for marker in self.markers:
            config.addinivalue_line("markers", marker)
