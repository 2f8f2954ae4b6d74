"""Runs a test again, whole, in a network namespace that has only loopback."""

import os
import shutil
import subprocess
import sys
from functools import cache

import pytest

INSIDE = "GATEWAY_TEST_IN_NAMESPACE"
ENTER = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@cache
def can_enter():
    if INSIDE in os.environ or not shutil.which("unshare"):
        return False
    return subprocess.run([*ENTER, "true"], capture_output=True).returncode == 0


def rerun(item):
    command = [*ENTER, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", item.nodeid]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")} | {INSIDE: "1"}
    done = subprocess.run(command, env=env, cwd=item.config.rootpath, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
