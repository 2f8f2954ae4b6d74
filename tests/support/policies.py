"""Policies in this process, for tests of the engine alone."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from gateway.errors import SetupError
from gateway.policy import Call, decide, load_policy


def policy(source):
    """Load YAML text, bytes, or a dict."""
    source = json.dumps(source, ensure_ascii=False) if isinstance(source, dict) else source
    with TemporaryDirectory() as folder:
        path = Path(folder, "policy.yaml")
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return load_policy(path)


def load_error(source):
    with pytest.raises(SetupError) as caught:
        policy(source)
    return str(caught.value).partition("policy.yaml")[2]


def asker(conditions):
    """A function from an input to the "yes", "no" or "maybe" of these conditions, as seen through decisions."""
    as_allow = policy({"rules": {"id": "r", "allow": "t", **conditions}})
    as_deny = policy({"default": "allow", "rules": {"id": "r", "deny": "t", **conditions}})

    def ask(tool_input, **context):
        decisions = [decide(each, Call("t", tool_input, **context)) for each in (as_allow, as_deny)]
        assert not any("check.error" in each.rules for each in decisions), decisions
        outcomes = tuple(each.outcome for each in decisions)
        return {("allow", "deny"): "yes", ("deny", "allow"): "no", ("deny", "deny"): "maybe"}[outcomes]

    return ask


def answer(condition, value, **context):
    """What a condition on a field says of one value."""
    return asker({"input": {"f": condition}})({"f": value}, **context)
