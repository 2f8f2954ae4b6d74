"""One rule for each tool that the log shows."""

import re
from collections import Counter
from typing import Any

from gateway.policy.decide import decide
from gateway.policy.finding import YES
from gateway.policy.learn.tool import Tool, groups_of
from gateway.policy.learn.writing import flow
from gateway.policy.logged import Logged
from gateway.policy.policy import Policy

_MOST_TOOLS = 1000
_MOST_GROUPS = 100_000
_MOST_TESTS = 8


class Draft:
    """Give it the log with `add`; then `propose`, and give it the log again with `correct`."""

    def __init__(self) -> None:
        self._tools: dict[str, Tool] = {}
        self._group_sizes: Counter[str] = Counter()
        """By the calls that their members made."""
        self.denied = 0
        """Calls that were left out because the gateway denied them."""
        self.uncovered = 0
        """Calls that no safe rule allows."""

    def __bool__(self) -> bool:
        return bool(self._tools)

    def add(self, logged: Logged) -> None:
        if len(self._group_sizes) < _MOST_GROUPS:
            self._group_sizes.update(groups_of(logged.call))
        if _was_denied(logged):
            self.denied += 1
            return
        pattern = _pattern(logged.call.tool)
        if pattern not in self._tools and len(self._tools) < _MOST_TOOLS:
            self._tools[pattern] = Tool(pattern)
        if pattern in self._tools:
            self._tools[pattern].add(logged)

    def propose(self) -> None:
        for tool in self._tools.values():
            tool.propose(self._group_sizes)

    def correct(self, logged: Logged, proposed: Policy) -> None:
        call = logged.call
        if _was_denied(logged) or decide(proposed, call).outcome != "deny":
            return
        tool, call.focus = self._tools.get(_pattern(call.tool)), None
        rules = [rule for rule, _ in proposed.rules_for(call.tool) if tool and rule.tools.patterns == [tool.pattern]]
        failed = [each for rule in rules for each in rule.conditions if each.judge(call).answer is not YES]
        self.uncovered += not tool or any(each.per_command for each in failed)
        for each in failed:
            if tool and not each.per_command:
                tool.proposals.pop(each.label.removeprefix("input."), None)

    def text(self, loaded: Policy | None = None) -> str:
        """With `loaded`, this very draft, it has tests too."""
        calls = sum(tool.calls for tool in self._tools.values())
        lines = [f"# Learned from {calls} logged calls. It allows what was seen, wanted or not: read it first."]
        if self.denied:
            lines.append(f"# Left out: {self.denied} that a check or an enforced policy denied.")
        if self.uncovered:
            lines.append(
                f"# Not allowed: {self.uncovered} that no safe rule covers, such as eval, or git with no subcommand."
            )
        lines += ["version: 1", "default: deny", "rules:"]
        for pattern, tool in sorted(self._tools.items()):
            lines += tool.rule(f"use-{pattern}")
        return "\n".join(lines + (self._tests(loaded) if loaded else [])) + "\n"

    def _tests(self, loaded: Policy) -> list[str]:
        unseen = "never_seen" + "_" * max(map(len, self._tools)) * bool(loaded.rules_for("never_seen"))
        tests: list[dict[str, Any]] = [{"tool": unseen, "expect": "deny"}]
        for tool in sorted(self._tools.values(), key=lambda tool: -tool.calls)[:_MOST_TESTS]:
            if decide(loaded, call := tool.example()).outcome == "allow":
                who = {"groups": [*call.user.groups]} if call.user else {}
                tests.append({"tool": call.tool, **who, "input": call.input, "expect": "allow"})
        return ["", "tests:", *(f"  - {flow(test)}" for test in tests)]


def _was_denied(logged: Logged) -> bool:
    by_check = any(rule.startswith("check.") for rule in logged.rules)
    return logged.decision == "deny" and (by_check or (logged.mode == "enforce" and not logged.limited))


def _pattern(tool: str) -> str:
    return re.sub(r"[^\w.:/-]", "?", tool[:300], flags=re.ASCII) or "?"
