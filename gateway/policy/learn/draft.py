"""One rule for each tool that the log shows."""

import re
from collections import Counter
from typing import Any

from gateway.policy.call import Call, User
from gateway.policy.decide import decide
from gateway.policy.fields import FieldPath, Gap
from gateway.policy.finding import YES
from gateway.policy.learn.commands import Commands
from gateway.policy.learn.guesses import GUESSES, Guess, Proposal
from gateway.policy.learn.writing import entry, flow
from gateway.policy.logged import Logged
from gateway.policy.policy import Policy

_MOST_TOOLS = 1000
_MOST_FIELDS = 50
_MOST_GROUPS = 100
_MOST_TESTS = 8


class _Tool:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.calls = 0
        self.groups: Counter[str] | None = Counter()
        """None once it has had a caller with no group."""
        self.unseen_input = False
        self.proposals: dict[str, Proposal] = {}
        self._guesses: dict[str, list[Guess]] = {}
        self._present: Counter[str] = Counter()

    def add(self, logged: Logged) -> None:
        call = logged.call
        self.calls += 1
        self.unseen_input |= not logged.has_input
        groups = [name for name in (call.user.groups if call.user else ()) if re.fullmatch(r"[\w .:/@=,-]+", name)]
        if self.groups is not None and groups and len(self.groups) < _MOST_GROUPS:
            # A caller whom a listed group covers already adds none.
            self.groups.update([name for name in groups if name in self.groups] or groups)
        else:
            self.groups = None
        for field in call.input:
            if field not in self._guesses and len(self._guesses) < _MOST_FIELDS and re.fullmatch(r"[\w-]{1,64}", field):
                shell: list[Guess] = [Commands(field, call.tool)] if field in ("command", "cmd") else []
                self._guesses[field] = shell + [kind(field) for kind in GUESSES]
            if field in self._guesses:
                values = FieldPath(field).values(call.input)
                self._present[field] += Gap.ABSENT not in values
                for guess in self._guesses[field]:
                    for value in values:
                        if value is not Gap.ABSENT:
                            guess.add(value)

    def propose(self) -> None:
        for field, guesses in sorted(self._guesses.items()) if not self.unseen_input else ():
            proposals = (
                guess.propose() for guess in guesses if guess.fits and (guess.seen or isinstance(guess, Commands))
            )
            if proposal := next(filter(None, proposals), None):
                optional = {"optional": True} if self._present[field] < self.calls else {}
                self.proposals[field] = proposal._replace(condition=proposal.condition | optional)

    def rule(self, rule_id: str) -> list[str]:
        note = "; not all of their input was logged" if self.unseen_input else ""
        lines = ["", f"  # {self.calls} logged call{'s' * (self.calls != 1)}{note}.", f"  - id: {flow(rule_id)}"]
        lines += entry("allow", self.pattern, 4)
        lines += entry("groups", sorted(self.groups), 4) if self.groups else []
        lines += ["    input:"] if self.proposals else []
        return lines + [line for field, each in self.proposals.items() for line in entry(field, each.condition, 6)]

    def example(self) -> Call:
        user = User("someone", [min(self.groups)]) if self.groups else None
        return Call(self.pattern, {field: each.example for field, each in self.proposals.items()}, user=user)


class Draft:
    """Give it the log with `add`; then `propose`, and give it the log again with `correct`."""

    def __init__(self) -> None:
        self._tools: dict[str, _Tool] = {}
        self.denied = 0
        """Calls that were left out because the gateway denied them."""
        self.uncovered = 0
        """Calls that no safe rule allows."""

    def __bool__(self) -> bool:
        return bool(self._tools)

    def add(self, logged: Logged) -> None:
        if _was_denied(logged):
            self.denied += 1
            return
        pattern = _pattern(logged.call.tool)
        if pattern not in self._tools and len(self._tools) < _MOST_TOOLS:
            self._tools[pattern] = _Tool(pattern)
        if pattern in self._tools:
            self._tools[pattern].add(logged)

    def propose(self) -> None:
        for tool in self._tools.values():
            tool.propose()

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
                f"# Not allowed: {self.uncovered} that no safe rule covers, such as shell lines that cannot be read."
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
