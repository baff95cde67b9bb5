"""Runs when a Python of Pawl's environment starts.

During a check it notes which of the tree's files are loaded, and waits for a
test runner to be imported so that it can give that runner a reporter. The
project's own command therefore runs unchanged, whatever starts the runner.

It imports nothing that Python has not loaded already, since tests may look.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    from pawl_cover import Watcher

# This is set if Pawl asks which lines run.
watcher: Watcher | None = None

# These map a runner's module to the module and the function that instrument it.
INSTRUMENTS = {
    "_pytest.config": ("pawl_pytest", "instrument"),
    "unittest": ("pawl_unittest", "instrument"),
    "django.test.runner": ("pawl_unittest", "instrument_django"),
}


def put_first(roots: list[str]) -> None:
    """Lets folders of the tree come before the installed packages."""
    if "PAWL_PYTHON_NO_ROOTS" not in os.environ:
        site = os.path.dirname(__file__)
        here = sys.path.index(site) if site in sys.path else len(sys.path)
        sys.path[here:here] = [root for root in roots if root not in sys.path]


def appender(path: str) -> Callable[[bytes], None]:
    """Returns a function that adds a line to a file, even while a test has replaced the functions of os."""
    open_file = os.open
    write = os.write
    close = os.close
    flags = os.O_WRONLY | os.O_APPEND

    def append(line: bytes) -> None:
        try:
            descriptor = open_file(path, flags)
        except OSError:
            # A process can outlive the check, or give up its rights.
            return
        try:
            write(descriptor, line + b"\n")
        finally:
            close(descriptor)

    return append


def trace_loading(events: str, tree: str) -> None:
    """Notes each file in the checkout whose code runs, whether by import, by runpy or as a script."""
    append = appender(events)
    seen: set[str] = set()
    start = os.getcwd()

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "exec":
            return
        name = getattr(arguments[0], "co_filename", "")
        if name in seen or name.startswith("<"):
            return
        seen.add(name)
        path = name if name.startswith("/") else start + "/" + name
        if path.startswith(tree + "/"):
            append(b"loaded " + path.encode("utf-8", "replace"))

    sys.addaudithook(audit)


class RunnerFinder:
    """Finds a runner's module as Python would, and instruments it once it has loaded."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in INSTRUMENTS:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_instrument(module: ModuleType) -> None:
            execute(module)
            reporter, function = INSTRUMENTS[name]
            getattr(__import__(reporter), function)(module)

        setattr(spec.loader, "exec_module", execute_and_instrument)
        return spec


def watch_lines(events: str) -> None:
    global watcher
    listing = os.environ.get("PAWL_PYTHON_COVER")
    if listing:
        import pawl_cover

        watcher = pawl_cover.Watcher(listing, appender(events))
        watcher.start()


def start() -> None:
    events = os.environ.get("PAWL_PYTHON_EVENTS")
    if not events:
        return
    try:
        trace_loading(events, os.environ.get("PAWL_PYTHON_TREE", ""))
        watch_lines(events)
    except OSError:
        # A test may start Python in a folder that it has deleted, or as a user who cannot read Pawl's files.
        return
    if "PAWL_PYTHON_NESTED" not in os.environ:
        sys.meta_path.insert(0, RunnerFinder())


start()
