"""Real traffic: recorded exchanges, replayed through the running gateway."""

import json

import pytest

from tests.support.builders import MODEL, read_sse
from tests.support.corpus import first_party_exchanges
from tests.support.wire import STAND_IN

ALLOW_ALL = """
default: allow
checks: {declared: ignore, schema: ignore, stop_reason: ignore}
"""
CHECKS_ALONE = "default: allow"
DENY_CLIENT_TOOLS = """
default: deny
rules:
  - {id: run-by-the-api, allow: ["server.*", "mcp.*"]}
"""
BREAK_THEIR_SCHEMA = [
    "rig/messages_tool_choice/required_maps_to_any_and_forces_tool_use#0",
    "pydantic-ai/test_tool_search/test_tool_search_eval[anthropic]#4",
]


@pytest.fixture(scope="module")
def exchanges(corpus):
    found = first_party_exchanges(corpus)
    assert len(found) > 700
    return found


def replay(gateway, upstream, exchange):
    upstream.script(exchange.answer)
    return gateway.post(exchange.request, exchange.path, exchange.headers)


def read_with_sdk(sdk, exchange):
    body = json.loads(exchange.request)
    body.pop("stream", None)
    arguments = {"model": MODEL, "max_tokens": 1024, "messages": [], "extra_body": body}
    if not exchange.streamed:
        return sdk.beta.messages.create(**arguments)
    with sdk.beta.messages.stream(**arguments) as stream:
        return stream.get_final_message()


def entries(response, exchange):
    parts = read_sse(response.content) if exchange.streamed else [response.json()]
    fields = [part.get("message", part).get("tool_gateway") for part in parts]
    return [entry for field in fields if field for entry in field["calls"]]


def test_allowed_traffic_passes_byte_for_byte_both_ways(serve, upstream, exchanges):
    gateway = serve(ALLOW_ALL)
    changed = []

    for exchange in exchanges:
        upstream.reset()
        response = replay(gateway, upstream, exchange)

        sent = [(each.path, each.body) for each in upstream.requests]
        got = response.status_code, response.headers["content-type"], response.content
        if sent != [(exchange.path, exchange.request)]:
            changed.append(("request", exchange.id))
        if got != (exchange.answer.status, exchange.answer.content_type, exchange.answer.body):
            changed.append(("response", exchange.id))

    assert changed == []


@pytest.mark.parametrize("on_deny", ["notice", "feedback"])
def test_the_sdk_reads_each_edited_reply_and_finds_no_original_call(serve, upstream, exchanges, on_deny):
    sdk = serve(DENY_CLIENT_TOOLS).sdk(default_headers={"x-tool-gateway-on-deny": on_deny})
    with_calls = [exchange for exchange in exchanges if exchange.calls()]
    assert len(with_calls) == sum("tool_use" in exchange.tags for exchange in exchanges) > 400

    for exchange in with_calls:
        upstream.script(exchange.answer)

        message = read_with_sdk(sdk, exchange)

        calls = [block for block in message.content if block.type == "tool_use"]
        assert all(block.name.startswith(STAND_IN) for block in calls), exchange.id
        assert message.stop_reason == ("tool_use" if calls else "end_turn"), exchange.id
        if calls or on_deny == "feedback":
            originals = [(block["id"], block["name"]) for block in exchange.calls()]
            assert [(block.id, block.input["tool"]) for block in calls] == originals, exchange.id
        else:
            notice = [block.text for block in message.content if block.type == "text"][-1]
            assert exchange.calls()[0]["name"] in notice, exchange.id


def test_the_default_checks_deny_only_the_calls_that_break_their_own_schema(serve, upstream, exchanges):
    gateway = serve(CHECKS_ALONE)
    denied = []

    for exchange in exchanges:
        if exchange.recorded_request and exchange.calls():
            response = replay(gateway, upstream, exchange)
            if response.content != exchange.answer.body:
                assert response.status_code == 200, (exchange.id, response.text)
                found = [entry["rules"] for entry in entries(response, exchange) if entry["decision"] != "allow"]
                denied.append((exchange.id, found))

    assert sorted(denied) == [(id, [["check.schema"]]) for id in sorted(BREAK_THEIR_SCHEMA)]
