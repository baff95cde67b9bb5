"""Runs inside the sandbox, and reports to Pawl in lines of JSON.

    runner.py compile FILE...
    runner.py pytest ARGUMENT... SCOPE
"""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# What the code under test prints goes to standard error, apart from the reports.
REPORTS = os.fdopen(os.dup(1), "w", encoding="ascii")
os.dup2(2, 1)
TOP = os.getcwd()


def tell(kind: str, **fields: object) -> None:
    REPORTS.write(json.dumps({"kind": kind, **fields}) + "\n")
    REPORTS.flush()


def shorten(text: str) -> str:
    return text if len(text) < 8000 else text[:4000] + "\n...\n" + text[-4000:]


def compile_files(names: list[str]) -> int:
    warnings.simplefilter("ignore")
    for name in names:
        try:
            compile(Path(name).read_bytes(), name, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, OSError) as error:
            tell("syntax", path=name, line=getattr(error, "lineno", 0) or 0, text=getattr(error, "msg", str(error)))
    tell("end")
    return 0


def run_pytest(files: list[str], tests: list[str], shard: dict[str, int], arguments: list[str]) -> int:
    import pytest

    def name_of(item: Any) -> str:
        return os.path.relpath(item.path, TOP) + "::" + str(item.nodeid).partition("::")[2]

    class Reporter:
        def __init__(self) -> None:
            self.names: dict[str, str] = {}

        @pytest.hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self, config: Any) -> Iterator[None]:
            # xdist would collect in processes that do not have this plugin.
            config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
            config.option.maxfail, config.option.stepwise = 0, False
            if files or shard["of"]:
                config.option.cov_fail_under = 0
            yield

        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            unwanted = files and collection_path.is_file() and collection_path.name != "__init__.py"
            return True if unwanted and os.path.relpath(collection_path, TOP) not in files else None

        @pytest.hookimpl(hookwrapper=True)
        def pytest_make_collect_report(self, collector: Any) -> Iterator[None]:
            outcome: Any = yield
            if outcome.get_result().failed:
                tell("uncollected", path=str(collector.path), text=shorten(outcome.get_result().longreprtext))

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            if tests:
                items[:] = [item for item in items if any(test in name_of(item) for test in tests)]
            if shard["of"]:
                own = sorted({item.path for item in items})[shard["index"] :: shard["of"]]
                items[:] = [item for item in items if item.path in own]

        def pytest_collection_finish(self, session: Any) -> None:
            for item in session.items:
                self.names[item.nodeid] = name_of(item)
                tell("collected", id=name_of(item), path=str(item.path), line=(item.location[1] or 0) + 1)
            tell("listed")

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            tell("started", id=self.names.get(nodeid))

        def pytest_runtest_logreport(self, report: Any) -> None:
            # Of a test with subtests, only a failure or its own result counts.
            own = not hasattr(report, "context")
            if report.failed or (own and (report.skipped or report.when == "call")):
                tell(report.outcome, id=self.names.get(report.nodeid), text=shorten(report.longreprtext))

    sys.path[0] = TOP
    status = int(pytest.main(arguments, plugins=[Reporter()]))
    return 0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else status


if __name__ == "__main__":
    if sys.argv[1] == "compile":
        sys.exit(compile_files(sys.argv[2:]))
    scope, arguments = json.loads(sys.argv[-1]), sys.argv[2:-1]
    sys.argv = ["pytest", *arguments]
    sys.exit(run_pytest(scope["files"] or [], scope["tests"] or [], scope["shard"], arguments))
