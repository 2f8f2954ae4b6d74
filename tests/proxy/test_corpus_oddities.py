"""Recorded calls from code, and fixtures that were written by hand and may break the API's own habits."""

import json

from tests.support.builders import assistant, read_sse, reply, result, text, user
from tests.support.corpus import exchanges
from tests.support.wire import STAND_IN, error_of

LAX = "checks: {declared: ignore, schema: ignore, stop_reason: ignore, caller: ignore}\n"
NO_CLIENT_TOOL = 'rules: {id: remote, allow: ["server.*", "mcp.*"]}'
PROGRAMMATIC = "anthropic-sdk-python/TestSyncRunTools/092be1de-d3f8-4c22-a4ea-a7ad54689836"


def send(gateway, upstream, exchange):
    upstream.script(exchange.answer)
    return gateway.post(exchange.request, exchange.path)


def conversation(corpus):
    return [each for each in exchanges(corpus, "anthropic") if each.id.startswith(PROGRAMMATIC)]


def test_a_programmatic_conversation_passes_untouched(serve, upstream, corpus):
    turns = conversation(corpus)
    assert len(turns) == 2 and turns[0].calls()[0]["caller"]["type"].startswith("code_execution")
    for turn in turns:
        assert send(serve("default: allow"), upstream, turn).content == turn.answer.body
        assert upstream.requests[-1].body == turn.request


def test_after_a_denied_call_from_code_the_sdk_sends_a_valid_next_request(serve, upstream, corpus):
    first, sdk = conversation(corpus)[0], serve(NO_CLIENT_TOOL).sdk()
    body, recorded = json.loads(first.request) | {"model": "claude-test"}, json.loads(first.answer.body)
    upstream.script(first.answer, reply(text("I may not.")))
    message = sdk.beta.messages.create(**body)
    pending = [block.to_dict() for block in message.content if block.type == "tool_use"]
    assert pending and all(block["name"].startswith(STAND_IN) for block in pending)

    body["messages"] += [assistant(*message.content), user(*(result(block, "No such tool") for block in pending))]
    sdk.beta.messages.create(**body, container=message.container.id)
    sent = upstream.requests[-1].json
    assert (sent["container"], sent["messages"][-2]["content"]) == (recorded["container"]["id"], recorded["content"])
    assert [(each["type"], each["is_error"]) for each in sent["messages"][-1]["content"]] == [
        ("tool_result", True)
    ] * len(pending)


def test_a_handmade_exchange_passes_intact_or_fails_clearly_and_releases_no_denied_call(serve, upstream, corpus):
    handmade = [each for each in exchanges(corpus, "anthropic") if "handmade" in each.tags]
    changed = {}
    for each in handmade:
        allowed = send(serve(LAX + "default: allow"), upstream, each)
        if allowed.content != each.answer.body:
            cut_off = b"check.malformed" in allowed.content
            changed[each.id.partition("/")[2]] = "denied" if cut_off else error_of(allowed)[1]
        denied = send(serve(LAX + NO_CLIENT_TOOL), upstream, each).content
        events = read_sse(denied + b"\n\n") if each.streamed else [{"message": json.loads(denied)}]
        blocks = [
            block
            for event in events
            for block in (*event.get("message", {}).get("content", []), event.get("content_block", {}))
        ]
        assert all(block["name"].startswith(STAND_IN) for block in blocks if block.get("type") == "tool_use"), each.id
    assert len(handmade) > 25
    assert changed == {"incomplete_partial_json_response#0": "denied", "spliced-message-start.chunks#0": "api_error"}
