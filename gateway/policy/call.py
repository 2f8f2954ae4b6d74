"""What rules can see of a call."""

import time
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from gateway.policy.shell import Command

T = TypeVar("T")


ANONYMOUS = "anonymous"
"""How a caller with no identity is written. It is nobody's id."""
USER_ID = "${user.id}"


@dataclass(frozen=True, slots=True)
class User:
    id: str
    groups: Sequence[str] = ()
    """Those that the user's identity gives. The policy may add more."""
    claims: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def named(
        cls, user_id: str | None, groups: Sequence[str] = (), claims: Mapping[str, Any] | None = None
    ) -> "User | None":
        """As a test, a command's flags or an audit log give one. Groups or claims alone make some unnamed user."""
        user_id = user_id or ("someone" if groups or claims else ANONYMOUS)
        return None if user_id == ANONYMOUS else cls(user_id, groups, claims or {})


class Past(NamedTuple):
    """The tools whose results came before a call."""

    results: Collection[str] = ()
    errors: Collection[str] = ()
    whole: bool = True
    """False if any other tool's result may have come before too."""


@dataclass(slots=True, eq=False)
class Call:
    tool: str
    input: dict[str, Any]
    model: str | None = None
    by_code: bool = False
    user: User | None = None
    past: Past = field(default_factory=Past)
    now: float = field(default_factory=time.time)
    focus: tuple[str, Command] | None = field(default=None, init=False)
    """While a shell line is decided command by command: the line, and the command whose turn it is."""
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def caller(self) -> str:
        return "code" if self.by_code else "direct"

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(*arguments)`, done once for this call however many rules ask for it."""
        key = (work, *arguments)
        if key not in self._memo:
            self._memo[key] = work(*arguments)
        result: T = self._memo[key]
        return result
