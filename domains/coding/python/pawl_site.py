"""Completes Pawl's virtual environment when Python starts.

Imports find the draft first, then what Pawl installed, then the user's own
packages. So a test never imports the original through an editable install.
"""

from __future__ import annotations

import os
import site
import sys


def folders(variable: str) -> list[str]:
    return [folder for folder in os.environ.get(variable, "").split(os.pathsep) if folder]


def complete() -> None:
    here = sys.path.index(os.path.dirname(__file__))
    sys.path[here:here] = folders("PAWL_PYTHON_ROOTS")
    with open(os.path.join(sys.prefix, "sites"), encoding="utf-8") as sites:
        for folder in sites.read().splitlines():
            if "PAWL_PYTHON_SETUP" in os.environ:
                # A .pth file could bring in the workspace's code, which set-up must not run.
                sys.path.append(folder)
            else:
                site.addsitedir(folder)


def write_launchers(programs: str) -> None:
    """Gives this environment the commands of the packages that it borrows."""
    from importlib.metadata import distributions

    own = os.path.dirname(sys.executable)
    for entry in (entry for package in distributions() for entry in package.entry_points):
        path = os.path.join(own, os.path.basename(entry.name))
        if entry.group == "console_scripts" and not os.path.lexists(path):
            with open(path, "w", encoding="utf-8") as script:
                script.write(f"#!{sys.executable}\nfrom importlib.metadata import EntryPoint\n")
                script.write(f"raise SystemExit(EntryPoint('', {entry.value!r}, '').load()())\n")
            os.chmod(path, 0o755)
    for name in os.listdir(programs) if os.path.isdir(programs) else []:
        if not os.path.lexists(os.path.join(own, name)):
            os.symlink(os.path.join(programs, name), os.path.join(own, name))


complete()
