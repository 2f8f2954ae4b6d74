"""Whole conversations between the Python SDK and an upstream that refuses any broken turn."""

import pytest
from anthropic import beta_tool

from tests.support.builders import reply, request, text, thinking
from tests.support.conversations import CONVERSATIONS, LAST_WORDS, POLICY, assert_refused, refund

pytestmark = [
    pytest.mark.parametrize("stream", [False, True], ids=["json", "stream"]),
    # The tool runner warns of any tool it does not know, and so of each stand-in.
    pytest.mark.filterwarnings("ignore:Tool 'tool_gateway_denied_:UserWarning"),
]


def hand_written_loop(client, stream, ran, messages):
    """The loop of every tutorial. A tool it does not know is a KeyError."""
    dispatch = {"refund": lambda amount: ran.append(amount) or "refunded"}

    def ask():
        body = request("refund", messages=messages)
        if not stream:
            return client.messages.create(**body)
        with client.messages.stream(**body) as events:
            return events.get_final_message()

    while (message := ask()).stop_reason == "tool_use":
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": dispatch[block.name](**block.input)}
            for block in message.content
            if block.type == "tool_use"
        ]
        messages += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]
    messages.append({"role": "assistant", "content": message.content})
    return message


def tool_runner(client, stream, ran, **options):
    @beta_tool
    def refund(amount: int) -> str:
        """Refund an amount."""
        ran.append(amount)
        return "refunded"

    return client.beta.messages.tool_runner(**request(), tools=[refund], stream=stream, **options).until_done()


def test_a_hand_written_loop_runs_the_allowed_call_and_echoes_the_notice(serve, upstream, stream):
    allowed, ran = refund(20), []
    upstream.script(reply(thinking("Two refunds."), allowed, refund(500)), reply(text(LAST_WORDS)))

    last = hand_written_loop(serve(POLICY).sdk(), stream, ran, request()["messages"])

    assert (ran, last.content[0].text, upstream.refusals) == ([20], LAST_WORDS, [])
    thought, notice, kept = upstream.requests[1].json["messages"][1]["content"]
    assert (thought["type"], kept["id"]) == ("thinking", allowed["id"])
    assert "amount: 500 is above the maximum of 100" in notice["text"]


def test_a_hand_written_loop_stops_at_a_notice_and_can_be_taken_up_again(serve, upstream, stream):
    client, messages, ran = serve(POLICY).sdk(), request()["messages"], []
    upstream.script(reply(thinking("All of it."), refund(500)))

    notice = hand_written_loop(client, stream, ran, messages)

    assert (ran, notice.stop_reason) == ([], "end_turn")
    assert "amount: 500 is above the maximum of 100" in notice.content[-1].text

    messages.append({"role": "user", "content": "Refund less, then."})
    upstream.script(reply(thinking("Less."), refund(50)), reply(text(LAST_WORDS)))

    last = hand_written_loop(client, stream, ran, messages)

    assert (ran, last.content[0].text, upstream.refusals) == ([50], LAST_WORDS, [])


@pytest.mark.parametrize("options", [{}, {"thread": False}], ids=["thread", "no thread"])
@pytest.mark.parametrize("conversation", CONVERSATIONS.values(), ids=CONVERSATIONS)
def test_the_tool_runner_finishes(serve, upstream, stream, conversation, options):
    ran = []
    upstream.script(*conversation.replies())

    last = tool_runner(serve(POLICY).sdk(), stream, ran, **options)

    assert (ran, last.content[-1].text) == (conversation.ran, LAST_WORDS)
    conversation.assert_model_was_told(upstream)


@pytest.mark.parametrize(
    ("name", "threads", "replays"),
    [
        ("all allowed", ["create", "continue", "continue"], 0),
        ("denied after an allowed turn", ["create", "continue", "create", "continue"], 1),
    ],
    ids=["no denial", "one denial"],
)
def test_only_a_denial_restarts_the_thread(serve, upstream, stream, name, threads, replays):
    gateway = serve(POLICY)
    before = gateway.metric("tool_gateway_requests_total", status="404")
    upstream.script(*CONVERSATIONS[name].replies())

    tool_runner(gateway.sdk(), stream, [])

    assert [sent.json["thread"]["type"] for sent in upstream.requests] == threads
    assert gateway.metric("tool_gateway_requests_total", status="404") - before == replays


def test_a_model_that_never_gives_up_is_stopped_after_three_denied_turns(serve, upstream, stream):
    calls, ran = [refund(500) for _ in range(10)], []
    upstream.script(*map(reply, calls))

    last = tool_runner(serve(POLICY).sdk(), stream, ran)

    assert (ran, last.stop_reason, len(upstream.requests), upstream.refusals) == ([], "end_turn", 4, [])
    assert "amount: 500 is above the maximum of 100" in last.content[0].text
    for denied in calls[:3]:
        assert_refused(upstream, denied, "above the maximum")


def test_an_allowed_turn_starts_the_count_of_denied_turns_again(serve, upstream, stream):
    ran = []
    upstream.script(*(reply(refund(amount)) for amount in (500, 500, 10, 500, 500, 20)), reply(text(LAST_WORDS)))

    last = tool_runner(serve(POLICY).sdk(), stream, ran)

    assert (ran, last.content[0].text, upstream.refusals) == ([10, 20], LAST_WORDS, [])
