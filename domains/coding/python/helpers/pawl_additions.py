"""Gives pytest the folders and markers that a change adds, when it runs under the base's settings.

Pawl leaves them in a comment of the file of settings. Written as settings, a folder would come first on the path, where it
could stand in for the project's own code, and a new pytest.ini would take the place of the base's pyproject.toml.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any

COMMENT = "# pawl-additions: "


class Additions:
    """Collects the comments from the files that pytest looks at in its search for settings."""

    def __init__(self) -> None:
        from _pytest.config import findpaths

        # This maps the folder of each file to its comment.
        self.found: dict[str, Any] = {}
        # Pytest has a loader for each name of a file, or else one function for all of them.
        self.loaders: dict[str, Any] = getattr(findpaths, "CONFIG_LOADERS_BY_NAME", None) or vars(findpaths)
        is_table = self.loaders is not vars(findpaths)
        self.originals = {name: load for name, load in self.loaders.items() if is_table or name == "load_config_dict_from_file"}
        self.loaders.update({name: self.reading_first(load) for name, load in self.originals.items()})

    def reading_first(self, load: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def read_and_load(path: Any) -> Any:
            __tracebackhide__ = True
            is_only_comment = self.read(path)
            return None if is_only_comment else load(path)

        return read_and_load

    def read(self, path: Any) -> bool:
        """Notes a file's comment, and says whether it has nothing else. Such a file is one that the base does not have."""
        with open(path, encoding="utf-8", errors="replace") as file:
            lines = [line for line in file if line.strip()]
        if not lines or not lines[-1].startswith(COMMENT):
            return False
        self.found.setdefault(os.path.dirname(path), json.loads(lines[-1][len(COMMENT) :]))
        return len(lines) == 1

    def apply(self, config: Any) -> None:
        # The sessions that tests start get pytest as it is.
        self.loaders.update(self.originals)
        # The file may have been named on the command line, and so not searched for.
        chosen = getattr(config, "inipath", None)
        if chosen is not None and os.path.isfile(chosen):
            self.read(chosen)
        for home, added in self.found.items():
            sys.path.extend(os.path.normpath(os.path.join(home, folder)) for folder in added.get("pythonpath", []))
            for marker in added.get("markers", []):
                config.addinivalue_line("markers", marker)
