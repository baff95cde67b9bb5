"""The command pawl-python, which runs a check and reports to Pawl in lines of JSON.

    pawl-python compile FILE...                    compiles each file
    pawl-python pytest ARGUMENT...                 runs pytest
    pawl-python test COMMAND...                    runs each of the project's test commands in a shell
    pawl-python hook FOLDER [RULE...] -- COMMAND   runs a linter on the files that pre-commit would give it

For tests the standard input holds the scope. For a hook it holds the project's
files, FOLDER leads from pre-commit's settings to the project, and a RULE is
files=PATTERN or exclude=PATTERN.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import warnings
from typing import Any, BinaryIO

POLL_SECONDS = 0.02


def tell(kind: str, **fields: object) -> None:
    sys.stdout.buffer.write(json.dumps({"kind": kind, **fields}).encode("ascii") + b"\n")
    sys.stdout.buffer.flush()


def compile_files(names: list[str]) -> int:
    warnings.simplefilter("ignore")
    for name in names:
        try:
            with open(name, "rb") as file:
                compile(file.read(), name, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, OSError) as error:
            tell("syntax", path=name, line=getattr(error, "lineno", 0) or 0, text=getattr(error, "msg", str(error)))
    tell("end")
    return 0


class Relay:
    """Passes on the lines that the processes of a test command add to a file."""

    def __init__(self, events: BinaryIO) -> None:
        self.events = events
        self.partial = b""
        self.loaded: set[bytes] = set()

    def drain(self) -> None:
        *lines, self.partial = (self.partial + self.events.read()).split(b"\n")
        for line in lines:
            if not line.startswith(b"loaded "):
                sys.stdout.buffer.write(line + b"\n")
            elif line not in self.loaded:
                self.loaded.add(line)
                tell("loaded", path=line[len(b"loaded ") :].decode("utf-8", "replace"))
        sys.stdout.buffer.flush()

    def follow(self, process: subprocess.Popen[bytes]) -> int:
        """Relays as the process runs, so that a timeout loses no result, and returns its exit status."""
        while True:
            try:
                status = process.wait(POLL_SECONDS)
            except subprocess.TimeoutExpired:
                self.drain()
                continue
            self.drain()
            return status


def describe_watched(files: list[dict[str, Any]]) -> bytes:
    """Tells which statements of the watched files can run, and returns the list of them that pawl_cover reads."""
    if not files:
        return b""
    # An isolated Python does not look for modules beside its script.
    sys.path.append(os.path.dirname(os.path.abspath(__file__)))
    from statements import executable_spans

    warnings.simplefilter("ignore")
    listing = []
    for number, watched in enumerate(files):
        try:
            with open(watched["path"], "rb") as file:
                tell("statements", file=number, spans=executable_spans(file.read()))
        except Exception:
            # Nothing is said of a file that does not compile, for whatever reason.
            continue
        for path in {watched["path"], os.path.realpath(watched["path"]), *(watched["copies"] or [])}:
            listing.append(os.fsencode(f"{number} {path}"))
    return b"\0".join(listing)


def run_tests(commands: list[str]) -> int:
    """Runs every command, even after one has failed. What they print goes to standard error."""
    failed = False
    scope = sys.stdin.buffer.read() or b"{}"
    contents = {"PAWL_PYTHON_SCOPE": scope, "PAWL_PYTHON_EVENTS": b""}
    watched = describe_watched(json.loads(scope).get("cover") or [])
    if watched:
        contents["PAWL_PYTHON_COVER"] = watched
    environment = dict(os.environ, PAWL_PYTHON_PROJECT=os.getcwd())
    with contextlib.ExitStack() as files:
        for variable, content in contents.items():
            file = files.enter_context(tempfile.NamedTemporaryFile(prefix="pawl-"))
            file.write(content)
            file.flush()
            environment[variable] = file.name
        with open(environment["PAWL_PYTHON_EVENTS"], "rb", buffering=0) as reader:
            relay = Relay(reader)
            for command in commands:
                tell("command", text=command)
                process = subprocess.Popen(["sh", "-c", command], stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment)
                status = relay.follow(process)
                tell("exited", status=status)
                failed = failed or status != 0
    return int(failed)


def run_pytest(arguments: list[str]) -> int:
    return run_tests([shlex.join(["python", "-m", "pytest", *arguments])])


def run_hook(arguments: list[str]) -> int:
    end = arguments.index("--")
    folder, *rules = arguments[:end]
    command = arguments[end + 1 :]
    names = sys.stdin.buffer.read().decode("utf-8", "surrogateescape").split("\0")
    for rule in rules:
        kind, _, pattern = rule.partition("=")
        names = [name for name in names if bool(re.search(pattern, os.path.normpath(os.path.join(folder, name)))) == (kind == "files")]
    # A name must not be taken for an option.
    paths = ["./" + name if name.startswith("-") else name for name in names if name]
    if not paths:
        sys.stderr.write("pawl-python: the hook has no files\n")
        return 0
    try:
        os.execvp(command[0], command + paths)
    except FileNotFoundError:
        return 127


if __name__ == "__main__":
    actions = {"compile": compile_files, "pytest": run_pytest, "test": run_tests, "hook": run_hook}
    sys.exit(actions[sys.argv[1]](sys.argv[2:]))
