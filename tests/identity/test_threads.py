"""A thread belongs to the user who began it, and remembers what `after` needs."""

import pytest

from tests.identity.callers import OWN, naming
from tests.support.builders import call, reply, request, result, text, user
from tests.support.wire import decisions, error_of, json_and_stream, message_of, outline

POLICY = """
default: allow
rules:
  - {id: verify-first, allow: refund, after: verify}
  - {id: no-mail-after-fetch, deny: mail, after: fetch}
"""
OPENING = request("verify", "refund", "fetch", "mail", thread={"type": "create"})


@pytest.fixture
def gateway(serve, keys):
    return serve(POLICY, {"identity": {"keys": keys.file, "anonymous": True}})


def continuing(message, is_error=False, **extra):
    results = [result(block, is_error=is_error) for block in message["content"] if block["type"] == "tool_use"]
    thread = {"type": "continue", "previous_message_id": message["id"]}
    return request(thread=thread, messages=[user(*results or [text("Go on.")])], **extra)


@pytest.mark.parametrize("path", ["/v1/messages", "/v1/messages/count_tokens"])
@pytest.mark.parametrize(("owner", "other"), [("alice", "bob"), ("alice", None), (None, "bob")])
def test_only_its_owner_can_continue_a_thread(gateway, upstream, keys, owner, other, path):
    as_owner, as_other = ({OWN: name and getattr(keys, name)} for name in (owner, other))
    upstream.script(reply(text("A secret.")), reply(text("More.")))
    first = message_of(gateway.post(OPENING, headers=as_owner))

    refused = gateway.post(continuing(first), path, as_other)

    assert error_of(refused) == (404, "not_found_error")
    assert refused.json() == gateway.post(continuing(reply(text("Never sent."))), path, as_other).json()
    assert len(upstream.requests) == 1
    assert message_of(gateway.post(continuing(first), headers=as_owner))["content"] == [text("More.")]


def test_the_users_of_one_delegate_do_not_share_threads(gateway, upstream, keys):
    headers = {OWN: keys.backend}
    upstream.script(reply(text("A secret.")), reply(text("More.")))
    first = message_of(gateway.post(OPENING | naming("alice"), headers=headers))

    assert error_of(gateway.post(continuing(first, **naming("bob")), headers=headers)) == (404, "not_found_error")
    assert message_of(gateway.post(continuing(first, **naming("alice")), headers=headers))["content"] == [text("More.")]


@json_and_stream
@pytest.mark.parametrize("turns_between", [0, 2])
@pytest.mark.parametrize(
    ("earlier", "is_error", "allowed"),
    [("verify", False, ["refund", "mail"]), ("verify", True, ["mail"]), ("fetch", False, []), ("fetch", True, [])],
)
def test_after_sees_results_from_earlier_in_the_thread(
    gateway, upstream, keys, earlier, is_error, allowed, turns_between, stream
):
    headers = {OWN: keys.bob}
    between = [reply(text("Noted.")) for _ in range(turns_between)]
    upstream.script(reply(call(earlier, {})), *between, reply(call("refund", {}), call("mail", {})))

    message = message_of(gateway.post(OPENING | {"stream": stream}, headers=headers))
    for _ in range(turns_between + 1):
        message = message_of(gateway.post(continuing(message, is_error, stream=stream), headers=headers))

    assert [name for name in outline(message) if name in ("refund", "mail")] == allowed


def test_after_does_not_see_the_same_users_other_threads(gateway, upstream, keys):
    headers = {OWN: keys.bob}
    upstream.script(reply(text("Hi.")), reply(call("verify", {})), reply(text("Verified.")), reply(call("refund", {})))
    unverified = message_of(gateway.post(OPENING, headers=headers))
    message_of(gateway.post(continuing(message_of(gateway.post(OPENING, headers=headers))), headers=headers))

    assert decisions(message_of(gateway.post(continuing(unverified), headers=headers))) == [("deny", ["default"])]
