import json
import sys

from pydantic_ai import Agent

agent = Agent("anthropic:claude-test", model_settings={"max_tokens": 1024})
ran = []


@agent.tool_plain
def refund(amount: int) -> str:
    """Refund an amount."""
    ran.append(amount)
    return "refunded"


async def drain(_context, events):
    async for _ in events:
        pass


result = agent.run_sync("Hello", event_stream_handler=drain if sys.argv[1] == "stream" else None)
print(json.dumps({"ran": ran, "said": result.output}))
