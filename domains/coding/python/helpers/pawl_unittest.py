"""Reports a run of unittest to Pawl, under any runner that is built on it, such as Django's."""

from __future__ import annotations

import os
import re
import sys
import traceback
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any


def instrument(_: ModuleType) -> None:
    """Watches the outermost suite. The suites that its tests run are left alone."""
    import pawl_session

    run = unittest.TestSuite.run

    def run_with_reporter(suite: unittest.TestSuite, result: Any, *more: Any, **named: Any) -> Any:
        if not pawl_session.claim():
            return run(suite, result, *more, **named)
        try:
            reporter = Reporter(pawl_session)
            reporter.select(suite)
            reporter.watch(result)
            return run(suite, result, *more, **named)
        finally:
            pawl_session.release()

    setattr(unittest.TestSuite, "run", run_with_reporter)


def instrument_django(runner: ModuleType) -> None:
    """Keeps Django's tests in the process that reports them."""
    build_suite = runner.DiscoverRunner.build_suite

    def build_serial_suite(self: Any, *more: Any, **named: Any) -> Any:
        self.parallel = 1
        return build_suite(self, *more, **named)

    runner.DiscoverRunner.build_suite = build_serial_suite


def cases_of(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from cases_of(test)
        elif test is not None:
            yield test


def keep_only(suite: Any, kept: set[int]) -> None:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            keep_only(test, kept)
    suite._tests = [test for test in suite if isinstance(test, unittest.BaseTestSuite) or id(test) in kept]


def module_of(test: Any) -> ModuleType | None:
    return sys.modules.get(type(test).__module__)


def file_of_unloaded(module: str, project: str) -> str:
    """Finds the file of a module that could not be imported, or returns an empty string."""
    for folder in [os.getcwd(), *sys.path]:
        stem = os.path.join(os.path.abspath(folder), *module.split("."))
        for path in (stem + ".py", stem + "/__init__.py"):
            if path.startswith(project + "/") and os.path.isfile(path):
                return path
    return ""


def describe(error: Any) -> str:
    """Formats an exception without the frames of unittest itself."""
    kind, value, trace = error
    while trace is not None and "__unittest" in trace.tb_frame.f_globals:
        trace = trace.tb_next
    return "".join(traceback.format_exception(kind, value, trace))


class Reporter:
    """Names the tests of one suite as pytest would, and tells their results."""

    def __init__(self, session: Any) -> None:
        self.session = session
        # A suite drops each test that has run, and its id could then be given to another object.
        self.tests: dict[int, tuple[Any, str]] = {}
        # These are the results of the test that is running.
        self.results: set[str] = set()

    def select(self, suite: unittest.TestSuite) -> None:
        """Narrows a suite to the scope, and lists what is left."""
        self.add_plants(suite)
        places = []
        seen: Counter[str] = Counter()
        for test in cases_of(suite):
            if self.tell_if_unloaded(test):
                continue
            path, line, symbol = self.place_of(test)
            name = os.path.relpath(path, self.session.PROJECT) + "::" + symbol
            seen[name] += 1
            if seen[name] > 1:
                name += f"#{seen[name]}"
            places.append((test, name, path, line))
        chosen = self.session.SCOPE.choose(name for _, name, _, _ in places)
        for test, name, path, line in places:
            if name in chosen and id(test) not in self.tests:
                self.tests[id(test)] = (test, name)
                self.session.tell("collected", id=name, path=path, line=line)
        keep_only(suite, set(self.tests))
        self.session.tell("listed")

    def add_plants(self, suite: unittest.TestSuite) -> None:
        """Adds the planted tests that were left out by a suite that lists its own members."""
        if not self.session.SCOPE.plants:
            return
        classes = {type(test) for test in cases_of(suite)}
        for module in {module_of(test) for test in cases_of(suite)}:
            for plant in self.session.SCOPE.plants:
                planted = getattr(module, "Test_" + plant, None)
                if planted is not None and planted not in classes:
                    classes.add(planted)
                    suite.addTests([planted("test_equal"), planted("test_true")])

    def tell_if_unloaded(self, test: Any) -> bool:
        """Tells of a module for which the loader made up a test, because it failed or skipped itself."""
        if type(test).__module__ != "unittest.loader":
            return False
        path = file_of_unloaded(test._testMethodName, self.session.PROJECT)
        files = self.session.SCOPE.files
        if files and os.path.relpath(path or "/", self.session.PROJECT) not in files:
            return True
        if hasattr(test, "_exception"):
            self.session.tell("uncollected", path=path, text=self.session.shorten(str(test._exception)))
        else:
            self.session.tell("skipped_file", path=path)
        return True

    def place_of(self, test: Any) -> tuple[str, int, str]:
        """Returns a test's file, its line and its name within the file."""
        example = getattr(test, "_dt_test", None)
        if example is not None:
            return os.path.abspath(example.filename or "doctest"), (example.lineno or 0) + 1, example.name
        name = getattr(test, "_testMethodName", "runTest")
        function = getattr(test, "_testFunc", None) or getattr(test, name, None)
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__  # type: ignore[union-attr]
        code = getattr(function, "__code__", None)
        written = os.path.abspath(code.co_filename) if code else ""
        path = os.path.abspath(getattr(module_of(test), "__file__", None) or written or "unittest")
        if written and not self.is_in_project(path):
            # The class was generated by a library, or only wraps a function.
            path = written
        line = code.co_firstlineno if code and written == path else 0
        return path, line, type(test).__name__ + "::" + (getattr(function, "__name__", name) if name == "runTest" else name)

    def is_in_project(self, path: str) -> bool:
        return path.startswith(self.session.PROJECT + "/") and not path.startswith(sys.prefix + "/")

    def watch(self, result: Any) -> None:
        """Tells Pawl all that the runner's own result is told."""
        # Every test needs a result, and not only those before the first failure.
        result.failfast = False
        watchers: dict[str, Callable[..., None]] = {
            "startTest": self.begin,
            "stopTest": lambda test: self.session.end_test(self.results == {"passed"}),
            "addSuccess": lambda test: self.tell("passed", test),
            "addFailure": lambda test, error: self.tell("failed", test, describe(error)),
            "addError": lambda test, error: self.tell("failed", test, describe(error)),
            "addSkip": lambda test, reason: self.tell("skipped", test),
            "addExpectedFailure": lambda test, error: self.tell("skipped", test),
            "addUnexpectedSuccess": lambda test: self.tell("failed", test, "it was expected to fail, and passed"),
            "addSubTest": self.tell_subtest,
        }
        for method, watcher in watchers.items():
            if hasattr(result, method):
                setattr(result, method, both(watcher, getattr(result, method)))

    def begin(self, test: Any) -> None:
        self.results.clear()
        for name in self.names_of(test):
            self.session.begin_test(name)

    def tell_subtest(self, test: Any, subtest: Any, error: Any) -> None:
        if error is not None:
            self.tell("failed", test, f"{subtest}\n{describe(error)}")

    def tell(self, kind: str, test: Any, text: str = "") -> None:
        self.results.add(kind)
        for name in self.names_of(test):
            self.session.tell(kind, id=name, text=self.session.shorten(text))

    def names_of(self, test: Any) -> list[str]:
        """Returns a test's name, or those of all the tests that a failed or skipped set-up stands for."""
        test = getattr(test, "test_case", test) if type(test).__name__ == "_SubTest" else test
        if id(test) in self.tests:
            return [self.tests[id(test)][1]]
        fixture = re.fullmatch(r"(?:setUp|tearDown)(?:Class|Module) \((.*)\)", getattr(test, "description", ""))
        if fixture is None:
            return []
        return [name for member, name in self.tests.values() if fixture.group(1) in owners_of(member)]


def owners_of(test: Any) -> tuple[str, str]:
    module = type(test).__module__
    return module, module + "." + type(test).__qualname__


def both(watcher: Callable[..., None], method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **named: Any) -> Any:
        watcher(*arguments, *named.values())
        return method(*arguments, **named)

    return call
