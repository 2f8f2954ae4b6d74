"""From a policy and a call to a decision.

Any deny wins. Otherwise a call needs an allow rule that says yes. The order of rules never matters.
"""

from dataclasses import dataclass

from gateway.policy.call import Call
from gateway.policy.checks import Circumstances, failed_checks
from gateway.policy.finding import MAYBE, NO, YES, Finding
from gateway.policy.format import Outcome
from gateway.policy.policy import Policy
from gateway.policy.rule import Rule
from gateway.policy.wording import quote

_MOST_NEAR_MISSES = 3


@dataclass(frozen=True, slots=True)
class Decision:
    outcome: Outcome
    rules: tuple[str, ...]
    reasons: tuple[str, ...] = ()

    @classmethod
    def denial(cls, rule: str, reason: str) -> "Decision":
        return cls("deny", (rule,), (reason,))


def decide(policy: Policy, call: Call, seen: Circumstances | None = None) -> Decision:
    """Without `seen`, the rules alone decide. An exception on the way denies the call."""
    try:
        return _decide(policy, call, seen)
    except Exception as error:
        return Decision.denial("check.error", f"the gateway failed to check this call ({type(error).__name__})")


def _decide(policy: Policy, call: Call, seen: Circumstances | None) -> Decision:
    if seen and seen.flaw:
        return Decision.denial("check.malformed", seen.flaw)
    applied: dict[str, dict[str, list[str]]] = {"allow": {}, "deny": {}, "flag": {}}
    if seen:
        for check, effect, reasons in failed_checks(policy.settings.checks, call, seen):
            applied[effect][check] = reasons

    misses: list[tuple[Rule, Finding]] = []
    for rule, named in policy.rules_for(call.tool):
        finding = rule.judge(call, named)
        if rule.effect != "allow":
            if finding.answer is not NO:
                applied[rule.effect][rule.id] = _why_it_applies(rule, finding)
        elif finding.answer is YES:
            applied["allow"][rule.id] = []
        else:
            misses.append((rule, finding))
    if not applied["allow"]:
        if misses or policy.settings.default == "deny":
            applied["deny"]["default"] = _why_nothing_allows(call, misses)
        else:
            applied["allow"]["default"] = []

    outcome: Outcome = "deny" if applied["deny"] else "flag" if applied["flag"] else "allow"
    deciding = applied[outcome]
    return Decision(outcome, tuple(deciding), tuple({reason: 0 for each in deciding.values() for reason in each}))


def _why_it_applies(rule: Rule, finding: Finding) -> list[str]:
    if rule.message:
        return [rule.message, *finding.facts(NO)] if finding.answer is MAYBE else [rule.message]
    verb = "flagged" if rule.effect == "flag" else "denied"
    facts = [f'{fact} ({verb} by rule "{rule.id}")' for fact in finding.facts(NO)]
    return facts or [f'this tool is {verb} by rule "{rule.id}"']


def _why_nothing_allows(call: Call, misses: list[tuple[Rule, Finding]]) -> list[str]:
    """The problems of the allow rules that came closest, so that the model can correct itself in one step."""
    if not misses:
        return [f"no rule allows {quote(call.tool)}"]
    problems = [(rule, finding.answer, list(finding.facts(YES))) for rule, finding in misses]
    problems.sort(key=lambda each: (len(each[2]), -each[1]))
    closest = problems[:_MOST_NEAR_MISSES]
    return [reason for rule, _, facts in closest for reason in (*facts, rule.message) if reason]
