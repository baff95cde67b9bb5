"""Reports a run of pytest to Pawl."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from types import ModuleType
from typing import Any

from pawl_additions import Additions
from pawl_hook import watcher
from pawl_session import PROJECT, SCOPE, begin_test, claim, end_test, release, shorten, tell


def instrument(config: ModuleType) -> None:
    """Adds the reporter to the outermost session. The sessions that its tests start are left alone."""
    prepare = config._prepareconfig

    def prepare_with_reporter(args: Any = None, plugins: Any = None, **more: Any) -> Any:
        __tracebackhide__ = True
        if not claim():
            return prepare(args, plugins, **more)
        given = sys.argv[1:] if args is None else args
        if isinstance(given, os.PathLike):
            given = [os.fspath(given)]
        prepared = prepare(["--continue-on-collection-errors", *given], [*(plugins or []), make_reporter(Additions())], **more)
        prepared.add_cleanup(release)
        return prepared

    setattr(config, "_prepareconfig", prepare_with_reporter)


def path_of(node: Any) -> str:
    # Before pytest 7 a node has only fspath.
    return str(getattr(node, "path", None) or node.fspath)


def name_of(item: Any) -> str:
    return os.path.relpath(path_of(item), PROJECT) + "::" + str(item.nodeid).partition("::")[2]


def is_unwanted(path: str) -> bool:
    name = os.path.relpath(path, PROJECT)
    if name in SCOPE.ignored:
        return True
    return bool(SCOPE.files) and os.path.isfile(path) and os.path.basename(path) != "__init__.py" and name not in SCOPE.files


def missing_fixtures(item: Any) -> set[str]:
    known = getattr(item, "_fixtureinfo", None)
    if known is None:
        return set()
    return set(known.names_closure) - set(known.name2fixturedefs) - {"request"}


def make_room_for_tracer(options: Any) -> None:
    """Turns pytest-cov off in a run that is only there to watch lines, since a thread can have only one tracer."""
    if watcher is not None and getattr(options, "cov_source", None):
        options.no_cov = True


def make_reporter(additions: Additions) -> object:
    import pytest
    from _pytest import hookspec

    class Reporter:
        def __init__(self) -> None:
            self.names: dict[str, str] = {}
            # These are the results of the test that is running.
            self.results: set[str] = set()
            self.item: Any = None
            # A fixture of a wider scope runs during one test and serves others too. This maps its name to the lines that it ran.
            self.shared: dict[str, list[tuple[int, int]]] = {}

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
            make_room_for_tracer(early_config.known_args_namespace)
            additions.apply(early_config)
            yield

        @pytest.hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
            # xdist would collect in processes that do not have this plugin.
            config.option.numprocesses = 0
            config.option.dist = "no"
            config.option.tx = []
            # Every test needs a result, and not only those before the first failure.
            config.option.maxfail = 0
            config.option.stepwise = False
            config.option.color = "no"
            if config.option.tbstyle in ("auto", "no"):
                config.option.tbstyle = "short"
            if SCOPE.is_partial():
                config.option.cov_fail_under = 0
            yield

        if "collection_path" in hookspec.pytest_ignore_collect.__code__.co_varnames:

            def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
                return is_unwanted(str(collection_path)) or None

        else:

            def pytest_ignore_collect(self, path: Any) -> bool | None:  # type: ignore[misc]
                return is_unwanted(str(path)) or None

        @pytest.hookimpl(hookwrapper=True)
        def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
            report = (yield).get_result()
            if report.failed:
                tell("uncollected", path=path_of(collector), text=shorten(report.longreprtext))
            elif report.skipped:
                tell("skipped_file", path=path_of(collector))

        @pytest.hookimpl(hookwrapper=True)
        def pytest_collection_modifyitems(self, items: list[Any]) -> Generator[None, Any, None]:
            plants = [item for item in items if SCOPE.is_planted(item.nodeid)]
            yield
            # The project's command may select by a mark or a word that a planted test cannot have.
            items.extend([plant for plant in plants if plant not in items])
            if SCOPE.probe:
                for fixture in sorted({fixture for item in items for fixture in missing_fixtures(item)}):
                    tell("lacks", text=fixture)
            chosen = SCOPE.choose(name_of(item) for item in items)
            items[:] = [item for item in items if name_of(item) in chosen]

        def pytest_collection_finish(self, session: Any) -> None:
            for item in session.items:
                self.names[item.nodeid] = name_of(item)
                tell("collected", id=name_of(item), path=path_of(item), line=(item.location[1] or 0) + 1)
            tell("listed")

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            self.results.clear()
            begin_test(self.names.get(nodeid))

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtest_setup(self, item: Any) -> None:
            self.item = item

        @pytest.hookimpl(hookwrapper=True)
        def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
            start = len(watcher.pending) if watcher else 0
            yield
            if watcher and fixturedef.scope != "function":
                self.shared.setdefault(fixturedef.argname, []).extend(watcher.pending[start:])

        def pytest_runtest_logfinish(self) -> None:
            passed = self.results == {"passed"}
            if watcher and passed:
                for fixture in getattr(self.item, "fixturenames", ()):
                    for place in self.shared.pop(fixture, ()):
                        watcher.note(place)
            end_test(passed)

        def tell_result(self, kind: str, **fields: object) -> None:
            self.results.add(kind)
            tell(kind, **fields)

        def pytest_runtest_logreport(self, report: Any) -> None:
            # Of a test with subtests, only a failure or its own result counts.
            is_own = not hasattr(report, "context")
            name = self.names.get(report.nodeid)
            if report.failed:
                self.tell_result("failed", id=name, text=shorten(report.longreprtext))
            elif is_own and (report.skipped or hasattr(report, "wasxfail")):
                # A test that is allowed to fail shows nothing by passing, and pytest does not count it as passed.
                self.tell_result("skipped", id=name)
            elif is_own and report.passed and report.when == "call":
                self.tell_result("passed", id=name)

        @pytest.hookimpl(trylast=True)
        def pytest_sessionfinish(self, session: Any) -> None:
            # A part of a suite may be empty, and so may a new project's.
            if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
                session.exitstatus = 0

    return Reporter()
