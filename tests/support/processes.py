"""What Linux's /proc says of a process."""

import re
from contextlib import suppress
from pathlib import Path

import pytest

needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="this reads Linux's /proc")


def memory(pid, kind="RSS"):
    """In bytes. HWM is the most that was ever resident, and Data is what a memory cap counts."""
    return int(re.search(rf"Vm{kind}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def sockets(pid):
    count = 0
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += str(link.readlink()).startswith("socket:")
    return count


def state_of(pid):
    """The kernel's letter for a process, or None once it has ended."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state in "ZX" else state


def children(pid):
    """Those that are alive."""
    return set(filter(state_of, map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())))
