"""The running gateway decides each case of the worked policies as the policy's own tests expect."""

import re

import pytest
import yaml

from tests.support.builders import assistant, call, reply, request, result, user
from tests.support.wire import decisions, json_and_stream, message_of, outline

FILES = ["basics.yaml", "open.yaml", "values.yaml", "shell.yaml", "users.yaml"]
IDENTITY = {"header": {"user": "x-user", "groups": "x-groups", "trust": "127.0.0.1"}, "anonymous": True}
BOOLEAN = "tag:yaml.org,2002:bool"


class Yaml12Booleans(yaml.SafeLoader):
    """`NO` is Norway."""

    def resolve(self, kind, value, implicit):
        tag = super().resolve(kind, value, implicit)
        return self.DEFAULT_SCALAR_TAG if tag == BOOLEAN and not re.fullmatch("true|false", value) else tag


@json_and_stream
@pytest.mark.parametrize("file", FILES)
def test_each_case_is_decided_as_expected(serve, upstream, cases, file, stream):
    gateway = serve(cases / file, config={"identity": IDENTITY})
    tests = yaml.load((cases / file).read_text(), Yaml12Booleans)["tests"]
    assert tests

    for case in tests:
        sent = reply(call(case["tool"], case["input"]))
        upstream.script(sent)

        body = request(case["tool"], stream=stream)
        for earlier in (call(name, {}) for name in case.get("after", [])):
            body["messages"] += [assistant(earlier), user(result(earlier))]
        who = {"x-user": case.get("user"), "x-groups": ",".join(case.get("groups", []))}

        got = message_of(gateway.post(body, headers=who))

        [(decision, rules)] = decisions(got) or [("allow", [])]
        assert decision == case["expect"], case
        assert "rule" not in case or case["rule"] in rules, case
        if decision == "deny":
            assert outline(got) == ["text"], case
        else:
            assert got["content"] == sent["content"], case
