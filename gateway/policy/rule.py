"""One rule, compiled."""

import re
from collections.abc import Iterator
from typing import Any

from gateway.policy.call import USER_ID, Call
from gateway.policy.conditions import compile_conditions
from gateway.policy.conditions.base import Condition, Scope, negation, share_work
from gateway.policy.finding import NO, YES, Answer, Finding, about, all_of
from gateway.policy.format import RuleSpec
from gateway.policy.globs import Globs
from gateway.policy.limit import Limit
from gateway.yamlfile import Place

_PLACEHOLDER = re.compile(r"\$\{[^{}]*\}")


class Rule:
    def __init__(self, spec: RuleSpec, scope: Scope) -> None:
        _refuse_placeholders(spec, scope)
        self.id = spec.id
        self.effect = spec.effect
        self.message = spec.message
        self.tools = Globs(_tool_patterns(spec, scope))
        self.conditions: list[Condition] = compile_conditions(spec, scope)
        if spec.unless is not None:
            exceptions = compile_conditions(spec.unless, scope.at("unless").negated())
            if not exceptions:
                raise scope.at("unless").error("unless: is empty, so the rule could never apply")
            self.conditions.append(negation("unless", exceptions))
        self.conditions = share_work(self.conditions)
        self.limit = Limit(spec, scope) if spec.limit else None
        parts = [each for each in (spec, spec.unless) if each]
        self.reads_claims = any("claims" in (each.when or "") for each in parts)
        self.reads_whole_input = any(each.when or each.schema_ or each.only_fields is not None for each in parts)
        self.fields = scope.fields
        self.shell_fields = scope.shell_fields

    def is_for_user(self, call: Call) -> bool:
        return all(each.judge(call).answer is YES for each in self.conditions if each.about_user)

    def name_finding(self, call: Call, named: Answer) -> Finding:
        return about(call.tool, named, "differs in letter case from the policy's name")

    def judge(self, call: Call, named: Answer) -> Finding:
        """Whether the rule applies to a call whose tool it names as well as `named` says."""
        findings = [] if named is YES else [self.name_finding(call, named)]
        for condition in self.conditions:
            finding = condition.judge(call)
            # An allow rule goes on, so that a denial can list every problem.
            if finding.answer is NO and self.effect != "allow":
                return finding
            findings.append(finding)
        return all_of(findings)


def _tool_patterns(spec: RuleSpec, scope: Scope) -> list[str]:
    patterns: list[str] = getattr(spec, spec.effect)
    for pattern in patterns:
        if re.search(r"[\s,|(){}]", pattern):
            raise scope.at(spec.effect).error(
                f'"{pattern}" cannot be the name of a tool; write several as a list, and arguments under "input"'
            )
        if pattern.startswith(("server.", "mcp.")) and (
            spec.limit or spec.after or (spec.unless and spec.unless.after)
        ):
            raise scope.at(spec.effect).error(
                f'the API runs "{pattern}" out of the gateway\'s sight, so neither limit nor after can hold it back'
            )
    return patterns


def _refuse_placeholders(spec: RuleSpec, scope: Scope) -> None:
    for place, text in _strings(spec.model_dump(by_alias=True, exclude_unset=True), ()):
        key = next(step for step in reversed(place) if isinstance(step, str))
        reads_user = key in ("equals", "one_of", "path") and _is_field_condition(place)
        if match := _PLACEHOLDER.search(text.replace(USER_ID, "") if reads_user else text):
            raise scope.at(*place).error(
                f"{match[0]} is not filled in here; only {USER_ID} is, in equals, one_of and path"
            )


def _is_field_condition(place: Place) -> bool:
    keys = [step for step in place if isinstance(step, str) and step != "unless"]
    return keys[0] == "input" and set(keys[2:-1]) <= {"not"}


def _strings(value: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(item, (*place, key))
