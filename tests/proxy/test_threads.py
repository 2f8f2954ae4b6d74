"""On a thread the client sends only new turns, and the API keeps its own, unedited reply."""

import pytest

from tests.support.builders import assistant, call, reply, request, result, text, tool, user
from tests.support.wire import decisions, error_of, json_and_stream, message_of, outline

POLICY = """
default: allow
rules:
  - {id: no-wiping, deny: wipe}
  - {id: watch, flag: search}
"""
TOOLS = [tool("look", {"type": "object", "required": ["at"]}), "search", "wipe"]
CREATE = {"type": "create"}


def continuing(message, **extra):
    results = [result(block) for block in message["content"] if block["type"] == "tool_use"]
    thread = {"type": "continue", "previous_message_id": message["id"]}
    return request(thread=thread, messages=[user(*results or [text("Go on.")])], **extra)


def assert_thread_not_found(response):
    assert error_of(response) == (404, "not_found_error")
    assert response.json()["error"]["details"] == {"error_code": "thread_not_found"}


@json_and_stream
@pytest.mark.parametrize(
    "opening", [text("Hi."), call("look", {"at": "sky"}), call("search", {})], ids=["text", "allowed", "flagged"]
)
def test_a_continuation_is_judged_with_the_remembered_tools(serve, upstream, opening, stream):
    gateway = serve(POLICY)
    upstream.script(
        reply(opening),
        reply(call("look", {"at": "sea"})),
        reply(call("look", {"at": "land"}), call("look", {}), call("leap", {})),
    )

    first = message_of(gateway.post(request(*TOOLS, thread=CREATE, stream=stream)))
    second = message_of(gateway.post(continuing(first, stream=stream)))
    third = message_of(gateway.post(continuing(second, stream=stream)))

    assert upstream.requests[1].json == continuing(first, stream=stream)
    assert (outline(second), decisions(second)) == (["look"], [])
    assert decisions(third) == [("allow", ["default"]), ("deny", ["check.schema"]), ("deny", ["check.declared"])]


def test_threads_do_not_share_their_tools(serve, upstream):
    gateway = serve(POLICY)
    upstream.script(reply(text("One.")), reply(text("Two.")), reply(call("leap", {})), reply(call("leap", {})))
    without = message_of(gateway.post(request("look", thread=CREATE)))
    with_leap = message_of(gateway.post(request("leap", thread=CREATE)))

    assert outline(message_of(gateway.post(continuing(without)))) == ["text"]
    assert outline(message_of(gateway.post(continuing(with_leap)))) == ["leap"]


@json_and_stream
@pytest.mark.parametrize("on_deny", ["notice", "feedback"])
def test_an_edited_reply_cannot_be_continued(serve, upstream, on_deny, stream):
    gateway = serve(POLICY)
    upstream.script(reply(call("wipe", {})))
    headers = {"x-tool-gateway-on-deny": on_deny}
    first = message_of(gateway.post(request(*TOOLS, thread=CREATE, stream=stream), headers=headers))

    assert_thread_not_found(gateway.post(continuing(first, stream=stream)))
    assert len(upstream.requests) == 1


def test_an_unknown_reply_cannot_be_continued(serve, upstream):
    assert_thread_not_found(serve(POLICY).post(continuing(reply(text("From before a restart.")))))
    assert upstream.requests == []


def test_a_resent_history_starts_a_thread_that_can_be_continued(serve, upstream):
    gateway = serve(POLICY)
    wipe = call("wipe", {})
    upstream.script(reply(wipe), reply(call("look", {"at": "sky"})), reply(text("Done.")))
    first = message_of(gateway.post(request(*TOOLS, thread=CREATE), headers={"x-tool-gateway-on-deny": "feedback"}))
    history = [user(text("Hello")), assistant(*first["content"]), user(result(wipe))]

    second = message_of(gateway.post(request(*TOOLS, thread=CREATE, messages=history)))
    third = message_of(gateway.post(continuing(second)))

    assert upstream.requests[1].json["messages"][1] == assistant(wipe)
    assert third["content"] == [text("Done.")]


@json_and_stream
def test_in_shadow_mode_a_denied_reply_can_be_continued(serve, upstream, stream):
    gateway = serve(POLICY + "mode: shadow")
    upstream.script(reply(call("wipe", {})), reply(text("Wiped.")))

    first = message_of(gateway.post(request(*TOOLS, thread=CREATE, stream=stream)))
    second = message_of(gateway.post(continuing(first, stream=stream)))

    assert (outline(first), second["content"]) == (["wipe"], [text("Wiped.")])
