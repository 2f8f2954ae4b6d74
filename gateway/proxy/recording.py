"""What is written down about decisions."""

import logging
from collections.abc import Sequence

from gateway.policy import Call, Decision, Policy
from gateway.proxy.services import Services
from gateway.telemetry.logs import log


def record(
    services: Services, policy: Policy, exchange_id: str, calls: Sequence[tuple[str, Call]], decisions: list[Decision]
) -> None:
    for (_, call), decision in zip(calls, decisions, strict=True):
        if decision.outcome != "allow":
            mode = policy.settings.mode
            log(
                "call", id=exchange_id, tool=call.tool[:256], decision=decision.outcome, rules=decision.rules, mode=mode
            )


def warn_of_unknown_fields(services: Services, policy: Policy, tool: str, schema: object) -> None:
    for rule, _ in policy.rules_for(tool):
        for path in rule.fields:
            key = (policy.revision, rule.id, path.text)
            if key not in services.warned and path.is_unknown_to(schema):
                services.warned.add(key)
                event = "a rule names a field that the tool's schema does not have"
                log(event, logging.WARNING, rule=rule.id, field=path.text, tool=tool)
