import json
import sys

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic

ran = []


def refund(amount: int) -> str:
    """Refund an amount."""
    ran.append(amount)
    return "refunded"


model = ChatAnthropic(model="claude-test", max_tokens=1024, max_retries=0, streaming=sys.argv[1] == "stream")
state = create_agent(model, [refund]).invoke({"messages": [{"role": "user", "content": "Hello"}]})
print(json.dumps({"ran": ran, "said": state["messages"][-1].text}))
