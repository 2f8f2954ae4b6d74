from functools import partial

import pytest

from tests.clients import namespace
from tests.clients.programs import run_claude_code


@pytest.fixture
def claude_code(tmp_path):
    """`claude_code(env)` runs Claude Code in `tmp_path`. Where it can be, the test is kept to loopback."""
    return partial(run_claude_code, tmp_path)


def pytest_pyfunc_call(pyfuncitem):
    if "claude_code" in pyfuncitem.fixturenames and namespace.can_enter():
        namespace.rerun(pyfuncitem)
        return True
    return None
