"""Tells Pawl which lines of a few named files run, in every Python process of a check.

A line is told at once, in the file that the runner's own events go to. So the order of that file shows which test
was running, even for a subprocess, and nothing is lost when a process is killed. Each line is told only once, unless
the test that ran it does not pass.

Like pawl_hook, this imports as little as it can, since tests may look.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

VARIABLE = "PAWL_PYTHON_COVER"
# Python sets no purpose aside for this tool id, so coverage.py and debuggers keep theirs.
TOOL = 4
# This stands for lines that may have run where they could not be seen.
UNSEEN = (-1, 0)


class Watcher:
    """Keeps track of the lines that have been told. A file is known by its place in the list that Pawl gave."""

    def __init__(self, listing: str, append: Callable[[bytes], None]) -> None:
        self.append = append
        # Tests may replace the functions of os.
        self.getpid = os.getpid
        self.getcwd = os.getcwd
        self.environment = os.environ
        self.runner = 0
        self.numbers: dict[str, int] = {}
        with open(listing, "rb") as file:
            for entry in filter(None, file.read().split(b"\0")):
                number, _, path = os.fsdecode(entry).partition(" ")
                self.numbers[path] = int(number)
        self.basenames = {path.rpartition("/")[2] for path in self.numbers}
        self.resolved: dict[str, int | None] = {}
        # These are the files of modules whose frames need no closer look.
        self.unwatched: set[str] = set()
        self.trusts_modules = True
        self.told: set[tuple[int, int]] = set()
        # These were first told during the test that is running.
        self.pending: list[tuple[int, int]] = []
        self.monitoring: Any = getattr(sys, "monitoring", None)

    def start(self) -> None:
        if self.monitoring is not None and self.monitoring.get_tool(TOOL) is None:
            self.monitoring.use_tool_id(TOOL, "pawl")
            self.monitoring.register_callback(TOOL, self.monitoring.events.PY_START, self.on_start)
            self.monitoring.register_callback(TOOL, self.monitoring.events.LINE, self.on_line)
            self.monitoring.set_events(TOOL, self.monitoring.events.PY_START)
        else:
            self.monitoring = None
            self.tracer = self.make_tracer()
            self.trace_threads()
            sys.settrace(self.tracer)
        sys.addaudithook(self.make_audit())

    def number_of(self, name: str) -> int | None:
        if name not in self.resolved:
            self.resolved[name] = self.resolve(name) if name.rpartition("/")[2] in self.basenames else None
        return self.resolved[name]

    def resolve(self, name: str) -> int | None:
        if name in self.numbers:
            return self.numbers[name]
        if "/site-packages/" in name:
            return self.numbers.get(name.rpartition("/site-packages/")[2]) if name.startswith(sys.prefix) else None
        try:
            return self.numbers.get(os.path.realpath(name if name.startswith("/") else self.getcwd() + "/" + name))
        except Exception:
            # The folder is gone, or a test has replaced the file system.
            self.note(UNSEEN)
            return None

    def on_start(self, code: CodeType, _: int) -> Any:
        if self.number_of(code.co_filename) is not None:
            self.monitoring.set_local_events(TOOL, code, self.monitoring.events.LINE)
        return self.monitoring.DISABLE

    def on_line(self, code: CodeType, line: int) -> Any:
        number = self.number_of(code.co_filename)
        if number is not None:
            self.note((number, line), sys._getframe(1))
        return self.monitoring.DISABLE

    def make_tracer(self) -> Callable[..., Any]:
        """Returns the function for sys.settrace. It runs on every call in the process, so it does as little as it can.

        To read a frame's code calls every audit hook, which is slow. So most frames are passed over by their module's file.
        """
        line_tracers = {number: self.make_line_tracer(number) for number in self.numbers.values()}
        unwatched = self.unwatched

        def trace_call(frame: FrameType, event: str, _: Any) -> Any:
            module = frame.f_globals.get("__file__")
            if type(module) is str and module in unwatched:
                return None
            name = frame.f_code.co_filename
            number = self.number_of(name)
            if number is not None:
                return line_tracers[number]
            if type(module) is str and self.trusts_modules and self.number_of(module) is None:
                unwatched.add(module)
            return None

        return trace_call

    def make_line_tracer(self, number: int) -> Callable[..., Any]:
        told = self.told

        def trace_line(frame: FrameType, event: str, _: Any) -> Any:
            place = (number, frame.f_lineno)
            if place not in told and event == "line" and place[1]:
                self.note(place, frame)
            return trace_line

        return trace_line

    def note_execution(self, code: Any) -> None:
        """Stops going by modules once a watched file is run other than by an import, since it may run in any module's names."""
        if self.number_of(getattr(code, "co_filename", "")) is None:
            return
        caller = sys._getframe(1).f_back
        if caller is not None and not caller.f_code.co_filename.startswith("<frozen "):
            self.trusts_modules = False
            self.unwatched.clear()

    def note(self, place: tuple[int, int], frame: FrameType | None = None) -> None:
        if place in self.told:
            return
        self.told.add(place)
        # A module is imported once for all the tests, whichever of them happens to ask first.
        is_import = is_importing(frame)
        if not is_import:
            self.pending.append(place)
        process = self.getpid()
        self.append(
            b'{"kind": "%s", "file": %d, "line": %d, "process": %d}'
            % (b"imported" if is_import else b"ran", *place, 0 if process == self.runner else process)
        )

    def begin_test(self) -> None:
        self.runner = self.getpid()
        self.check_tracer()
        self.pending = []

    def end_test(self, passed: bool) -> None:
        """Forgets the lines of a test that did not pass, so that they are told again if another runs them."""
        self.check_tracer()
        if not passed and self.pending:
            self.told.difference_update(self.pending)
            if self.monitoring is not None:
                self.monitoring.restart_events()
        self.pending = []

    def check_tracer(self) -> None:
        """Notices that another tracer has taken this one's place, or that Python has dropped it, as it does at the limit of recursion."""
        if self.monitoring is None and sys.gettrace() is not self.tracer:
            self.note(UNSEEN)
            if sys.gettrace() is None:
                sys.settrace(self.tracer)

    def make_audit(self) -> Callable[[str, tuple[Any, ...]], None]:
        # These map each event that starts a program to the place of the environment among its arguments.
        launches = {"subprocess.Popen": 3, "os.exec": 2, "os.posix_spawn": 2}

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in launches:
                given = arguments[launches[event]]
                if escapes(arguments[0], arguments[1], self.environment if given is None else given):
                    self.note(UNSEEN)
            elif self.monitoring is not None:
                return
            elif event == "exec":
                self.note_execution(arguments[0])
            elif event == "sys.settrace" and sys.gettrace() not in (None, self.tracer):
                # Another tracer is leaving, and this one has seen nothing meanwhile.
                self.note(UNSEEN)

        return audit

    def trace_threads(self) -> None:
        import _thread
        import threading

        threading.settrace(self.tracer)
        start = _thread.start_new_thread

        def start_untraced(*arguments: Any) -> int:
            # The module threading has kept the original, so this thread is not one of its own and gets no tracer.
            self.note(UNSEEN)
            return start(*arguments)

        setattr(_thread, "start_new_thread", start_untraced)


def is_importing(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code.co_filename != "<frozen importlib._bootstrap>":
        frame = frame.f_back
    return frame is not None


def escapes(program: Any, arguments: Any, environment: Any) -> bool:
    """Says whether a program that is being started may run Python in which no line would be seen."""
    try:
        path = os.fsdecode(program)
        words = [os.fsdecode(word) for word in arguments] if isinstance(arguments, (list, tuple)) else []
        is_told = all(name in environment or name.encode() in list(environment) for name in (VARIABLE, "PAWL_PYTHON_EVENTS"))
    except TypeError:
        # The caller is about to be told that its arguments are wrong.
        return False
    name = path.rpartition("/")[2]
    if not name.startswith(("python", "pypy")):
        is_systems = path.startswith(("/bin/", "/usr/bin/", "/sbin/", "/usr/sbin/")) or name in ("git", "uname")
        return not is_told and (not is_systems or name.endswith("sh") or name == "env")
    is_another = path.startswith("/") and not path.startswith(sys.prefix + "/")
    skips_site = any(word.startswith("-") and word[1:].isalpha() and "S" in word for word in words[1:4])
    return not is_told or is_another or skips_site
