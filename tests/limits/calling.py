"""Calls through a running gateway, as a named user."""

import json

from tests.support.builders import reply, request
from tests.support.wire import message_of

IDENTITY = {"identity": {"metadata": True, "anonymous": True}}
# A busy machine must not look like a store that is down.
PATIENT = IDENTITY | {"caps": {"store_seconds": 30}}


def echo(recorded):
    """An upstream's `respond`: the calls that `send` asked for, so that requests can race."""
    return reply(*json.loads(recorded.json["system"]))


def send(gateway, user, *calls, on_deny="feedback", stream=False):
    body = request(*{each["name"] for each in calls}, system=json.dumps(calls), stream=stream)
    if user:
        body["metadata"] = {"user_id": user}
    return gateway.post(body, headers={"x-tool-gateway-on-deny": on_deny})


def entries(gateway, user, *calls, **options):
    """The `tool_gateway` entries, having checked that the client got exactly the calls that were not denied."""
    message = message_of(send(gateway, user, *calls, **options))
    found = message.get("tool_gateway", {}).get("calls") or [{"decision": "allow"} for _ in calls]
    kept = [each for each, entry in zip(calls, found, strict=True) if entry["decision"] != "deny"]
    assert [block for block in message["content"] if block in calls] == kept
    return found


def outcomes(gateway, user, *calls, **options):
    """For each call: `allow`, `flag`, or the rules that denied it, joined with `+`."""
    return [
        "+".join(sorted(entry["rules"])) if entry["decision"] == "deny" else entry["decision"]
        for entry in entries(gateway, user, *calls, **options)
    ]
