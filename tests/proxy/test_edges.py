"""Unusual but honest traffic."""

import json

from tests.support.builders import call, events, read_sse, reply, request, sse, text, tool
from tests.support.upstream import Raw

POLICY = "default: allow\nrules: [{id: no, deny: bad}, {id: watch, flag: odd}]"
SSE = "text/event-stream"


def test_an_edit_changes_no_number(serve, upstream):
    numbers = b"[12345678901234567.89,1.10,1e2]"
    message = json.dumps(reply(call("odd", {"n": "N"}), call("bad", {"n": "N"}))).encode().replace(b'"N"', numbers)
    upstream.script(Raw(message), reply(text("Done")))
    gateway = serve(POLICY)
    edited = gateway.post(request("odd", "bad"), headers={"x-tool-gateway-on-deny": "feedback"})
    assert edited.content.count(numbers) == 2
    stand_in = edited.json()["content"][1]
    gateway.post(request(messages=[{"role": "assistant", "content": [stand_in]}]))
    assert b'"input":{"n":%s}' % numbers in upstream.requests[1].body


def test_a_deep_input_that_breaks_a_recursive_schema_is_denied(serve, upstream):
    branches = [{"properties": {"of": {"$ref": "#"}, "op": {"const": op}}, "required": ["of"]} for op in "abc"]
    value = "not an object"
    for _ in range(40):
        value = {"op": "a", "of": value}
    upstream.script(reply(call("filter", value)))
    response = serve(POLICY).post(request(tool("filter", {"type": "object", "anyOf": branches})))
    assert response.json()["tool_gateway"]["calls"][0]["rules"] == ["check.schema"]


def test_a_lone_surrogate_or_sheer_size_does_not_switch_the_schema_check_off(serve, upstream):
    for description in ("\ud83d", "x" * 300_000):
        upstream.script(reply(call("t", {})))
        response = serve(POLICY).post(request(tool("t", {"description": description, "required": ["a"]})))
        assert response.json()["tool_gateway"]["calls"][0]["rules"] == ["check.schema"]


def test_a_duplicate_key_is_found_in_any_spelling_and_never_quoted(serve):
    for body in ('{"😀":1,"\\ud83d\\ude00":2,"a":"\\ud800"}', '{"hush":1,"hush":2}'):
        response = serve(POLICY).post(body.encode())
        assert response.status_code == 400 and "duplicate key" in response.text and "hush" not in response.text


def test_a_turn_ends_when_only_calls_before_a_fallback_remain(serve, upstream):
    upstream.script(Raw(json.dumps(reply(call("ok", {}), {"type": "fallback"}, call("bad", {}))).encode()))
    assert serve(POLICY).post(request("ok", "bad")).json()["stop_reason"] == "end_turn"


def test_data_that_is_no_event_passes(serve, upstream):
    stream = (
        b"event: ping\ndata: \n\nevent: note\ndata: hello\n\n" + sse(events(reply(text("Hi")))) + b"data: [DONE]\n\n"
    )
    upstream.script(Raw(stream, content_type=SSE))
    assert serve(POLICY).post(request(stream=True)).content == stream


def test_an_edited_stream_with_no_message_delta_gets_one(serve, upstream):
    start, *blocks, _, stop = events(reply(call("bad", {})))
    start["message"]["stop_reason"] = "tool_use"
    upstream.script(Raw(sse([start, *blocks, stop]), content_type=SSE))
    end = read_sse(serve(POLICY).post(request("bad", stream=True)).content)[-2]
    assert (end["delta"]["stop_reason"], end["tool_gateway"]["calls"][0]["decision"]) == ("end_turn", "deny")


def test_shadow_mode_does_not_count_text_as_held(serve, upstream):
    stream = sse(events(reply(call("bad", {}), *[text("x" * 100)] * 50)))
    upstream.script(Raw(stream, content_type=SSE))
    gateway = serve(POLICY + "\nmode: shadow", config={"caps": {"held_bytes": 3000}})
    assert gateway.post(request("bad", stream=True)).content == stream
