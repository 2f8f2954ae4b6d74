"""The conversation tests mean something only if the upstream really refuses a broken turn."""

import httpx
import pytest

from tests.support.builders import assistant, call, events, read_sse, reply, request, result, text, thinking, tool, user

HELLO = user(text("Hello"))
LOOK = call("look", {"at": "sky"})


@pytest.fixture
def send(upstream):
    with httpx.Client(base_url=upstream.url, trust_env=False) as client:

        def send(body, answer=None):
            upstream.respond = lambda _: answer or reply(text("Fine."))
            return client.post("/v1/messages", json=body)

        yield send


def refusal(response):
    assert (response.status_code, response.json()["error"]["type"]) == (400, "invalid_request_error")
    return response.json()["error"]["message"]


def test_a_sound_turn_is_served_as_json_or_as_a_stream(send):
    body = request("look", messages=[HELLO, assistant(text("Looking."), LOOK), user(result(LOOK), text("Go on."))])
    answer = reply(thinking("Hm."), text("Again."), call("look", {"at": "sea"}))

    assert send(body, answer).json() == answer
    assert read_sse(send(body | {"stream": True}, answer).content) == events(answer)


@pytest.mark.parametrize(
    ("turns", "complaint"),
    [
        ([assistant(LOOK)], "ids without `tool_result`"),
        ([assistant(LOOK), HELLO], "ids without `tool_result`"),
        ([assistant(LOOK, call("look", {})), user(result(LOOK))], "ids without `tool_result`"),
        ([assistant(text("No.")), user(result(LOOK))], "unexpected `tool_use_id`"),
        ([assistant(LOOK), user(result(LOOK), result(LOOK))], "unexpected `tool_use_id`"),
        ([assistant(LOOK | {"toolset_name": "browser"}), user(result(LOOK))], "unexpected `tool_use_id`"),
        ([assistant(LOOK, text("Denied.")), user(result(LOOK))], "text must not follow"),
        ([assistant(LOOK), user(text("Here."), result(LOOK))], "must come before any text"),
        ([assistant(LOOK | {"decision": "flag"}), user(result(LOOK))], "decision: Extra inputs"),
        ([assistant(text("")), HELLO], "must be non-empty"),
        ([assistant(thinking("Hm.") | {"signature": ""}), HELLO], "bound to a different conversation"),
    ],
)
def test_a_broken_history_is_refused(send, turns, complaint):
    assert complaint in refusal(send(request("look", messages=[HELLO, *turns])))


@pytest.mark.parametrize(
    ("change", "status"),
    [
        pytest.param(lambda body: None, 200, id="nothing"),
        pytest.param(lambda body: body["tools"][0].update(cache_control={"type": "ephemeral"}), 200, id="cache mark"),
        pytest.param(lambda body: body["messages"][3]["content"][2].update(text="x"), 200, id="later block"),
        pytest.param(lambda body: body.update(system="Be brief."), 400, id="system"),
        pytest.param(lambda body: body["tools"].append(tool("leap")), 400, id="tools"),
        pytest.param(lambda body: body["messages"][1]["content"][0].update(name="leap"), 400, id="earlier call"),
        pytest.param(lambda body: body["messages"][2]["content"][0].update(content="x"), 400, id="earlier result"),
        pytest.param(lambda body: body["messages"][3]["content"][0].update(text="x"), 400, id="earlier block"),
    ],
)
def test_thinking_is_bound_to_what_came_before_it(send, change, status):
    body = request("look", messages=[HELLO, assistant(dict(LOOK)), user(result(LOOK))])
    served = send(body, reply(text("Before."), thinking("Hm."), text("After."))).json()
    body["messages"] += [assistant(*served["content"]), HELLO]

    change(body)
    response = send(body)

    assert response.status_code == status
    assert ("bound to a different conversation" in response.text) == (status == 400)


def test_a_thread_holds_its_own_reply_and_continues_once(send):
    first = send(request("look", thread={"type": "create"}), reply(LOOK)).json()
    thread = {"type": "continue", "previous_message_id": first["id"]}
    answered = request(thread=thread, messages=[user(result(LOOK))])

    assert "ids without `tool_result`" in refusal(send(request(thread=thread, messages=[HELLO])))
    assert "not permitted" in refusal(send(answered | {"tools": [tool("look")]}))
    assert send(answered).status_code == 200
    assert send(answered).json()["error"]["details"] == {"error_code": "thread_not_found"}
