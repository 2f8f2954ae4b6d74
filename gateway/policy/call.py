"""What rules can see of a call."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gateway.policy.shell import Command

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class Call:
    tool: str
    input: dict[str, Any]
    model: str | None = None
    by_code: bool = False
    now: float = field(default_factory=time.time)
    focus: tuple[str, Command] | None = field(default=None, init=False)
    """While a shell line is decided command by command: the line, and the command whose turn it is."""
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(*arguments)`, done once for this call however many rules ask for it."""
        key = (work, *arguments)
        if key not in self._memo:
            self._memo[key] = work(*arguments)
        result: T = self._memo[key]
        return result
