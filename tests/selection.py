"""A pytest plugin that marks the slow tests, and can run what an earlier run left."""

from functools import cache
from inspect import isfunction, unwrap
from types import CodeType

import pytest
from hypothesis import is_hypothesis_test

_SLOW_FIXTURES = {"browser", "cli", "npm", "postgres", "serve"}
_SLOW_NAMES = {
    *("COMMAND", "Campaign", "HttpServer", "Popen", "Remote", "Server", "executable"),
    *("importorskip", "quick_command", "run_command", "run_state_machine_as_test", "which"),
}
_PASSED = "thoughtlog/passed"


def pytest_addoption(parser):
    parser.addoption("--rest", action="store_true", help="Leave out what passed in the last run.")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make quick`")
    if hasattr(config, "cache") and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Recorder())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("rest"):
        passed = set(config.cache.get(_PASSED, []))
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
        items[:] = [item for item in items if item.nodeid not in passed]
    for item in filter(_is_slow, items):
        item.add_marker("slow")


def _is_slow(test):
    parameters = test.callspec.params if hasattr(test, "callspec") else {}
    fixtures = [found[-1].func for found in test._fixtureinfo.name2fixturedefs.values()]
    names = set().union(*map(_names_in, [test.function, *fixtures]))
    return bool(
        _SLOW_FIXTURES.intersection(test.fixturenames)
        or _SLOW_NAMES & names
        or is_hypothesis_test(test.function)
        # These two ask for a slow fixture only as they run.
        or parameters.get("backend") == "postgres"
        or ("dashboard" in test.fixturenames and "open" in names)
    )


@cache
def _names_in(function):
    """The names in its code, and in that of the functions of its module that it calls."""
    function = unwrap(function)
    names, waiting = set(), [function.__code__]
    while waiting:
        code = waiting.pop()
        waiting += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        for name in set(code.co_names) - names:
            names.add(name)
            called = function.__globals__.get(name)
            if isfunction(called) and called.__globals__ is function.__globals__:
                waiting.append(called.__code__)
    return names


class _Recorder:
    def __init__(self):
        self._passed = set()

    def pytest_runtest_logreport(self, report):
        if not report.passed:
            self._passed.discard(report.nodeid)
        elif report.when == "call":
            self._passed.add(report.nodeid)

    def pytest_sessionfinish(self, session):
        session.config.cache.set(_PASSED, sorted(self._passed))
