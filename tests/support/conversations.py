"""Conversations that every agent loop should get through, and what the model should have been told in them."""

from dataclasses import dataclass

from tests.support.builders import call, reply, text, thinking

POLICY = """
version: 1
rules:
  - {id: small-refunds, allow: refund, input: {amount: {max: 100}}}
"""
LAST_WORDS = "All done."


def refund(amount):
    return call("refund", {"amount": amount})


@dataclass
class Conversation:
    turns: list[list[dict]]
    ran: list[int]  # The amounts that reach the client's refund tool.

    def replies(self):
        return [reply(*blocks) for blocks in [*self.turns, [thinking("That is all."), text(LAST_WORDS)]]]

    def assert_model_was_told(self, upstream):
        assert upstream.refusals == []
        for block in (block for turn in self.turns for block in turn if block["type"] == "tool_use"):
            if block["input"]["amount"] in self.ran:
                assert_answered(upstream, block)
            else:
                assert_refused(upstream, block, f"amount: {block['input']['amount']} is above the maximum of 100")


CONVERSATIONS = {
    "all allowed": Conversation([[thinking("Two refunds."), refund(10)], [refund(20)]], ran=[10, 20]),
    "one of two denied": Conversation([[text("On it."), refund(500), refund(20)]], ran=[20]),
    "denied after an allowed turn": Conversation([[refund(10)], [refund(500)], [refund(20)]], ran=[10, 20]),
    "thinking after the denied call": Conversation([[refund(500), thinking("One more."), refund(20)]], ran=[20]),
    "the model corrects itself": Conversation(
        [[thinking("All of it."), refund(500)], [thinking("Less."), refund(400)], [thinking("Far less."), refund(50)]],
        ran=[50],
    ),
}


def assert_answered(upstream, call):
    assert {bool(result.get("is_error")) for result in _results(upstream, call)} == {False}


def assert_refused(upstream, call, reason):
    """The model saw its own call, then an error that gives the reason, and never the stand-in."""
    echoes = [block for block in _blocks(upstream) if block.get("id") == call["id"]]
    results = _results(upstream, call)
    assert echoes and results
    for echo in echoes:
        assert (echo["name"], echo["input"]) == (call["name"], call["input"])
    for result in results:
        assert result["is_error"] is True
        assert reason in result["content"]
        assert result["content"] == results[0]["content"]
    assert not any(b"tool_gateway_denied" in request.body for request in upstream.requests)


def _results(upstream, call):
    return [block for block in _blocks(upstream) if block.get("tool_use_id") == call["id"]]


def _blocks(upstream):
    turns = [turn for request in upstream.requests if request.body for turn in request.json["messages"]]
    return [block for turn in turns if isinstance(turn["content"], list) for block in turn["content"]]
