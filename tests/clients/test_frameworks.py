"""Agent frameworks get through a denial unchanged, with only their base URL pointed at the gateway."""

import sys

import pytest

from tests.clients.programs import HERE, run_client
from tests.support.builders import text, thinking
from tests.support.conversations import LAST_WORDS, POLICY, Conversation, refund
from tests.support.gateway import API_KEY

AGENTS = {
    "typescript-sdk": ["node", HERE / "agents/typescript_sdk.mjs"],
    "pydantic-ai": [sys.executable, HERE / "agents/pydantic_ai_agent.py"],
    "langchain": [sys.executable, HERE / "agents/langchain_agent.py"],
}

# A framework takes seconds to start, so one conversation holds every kind of turn.
CONVERSATION = Conversation(
    [
        [text("On it."), refund(500), refund(10)],
        [thinking("Again."), refund(400)],
        [thinking("Less."), refund(300)],
        [thinking("Far less."), refund(20)],
        [refund(200), thinking("One more."), refund(30)],
    ],
    ran=[10, 20, 30],
)


@pytest.mark.parametrize("mode", ["json", "stream"])
@pytest.mark.parametrize("agent", AGENTS)
def test_the_agent_runs_only_allowed_calls_and_the_model_learns_why(serve, upstream, agent, mode):
    upstream.script(*CONVERSATION.replies())

    outcome = run_client(
        [*AGENTS[agent], mode], {"ANTHROPIC_BASE_URL": serve(POLICY).url, "ANTHROPIC_API_KEY": API_KEY}
    )

    assert outcome == {"ran": CONVERSATION.ran, "said": LAST_WORDS}
    assert {bool(sent.json.get("stream")) for sent in upstream.requests} == {mode == "stream"}
    CONVERSATION.assert_model_was_told(upstream)
