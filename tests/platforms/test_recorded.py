"""Traffic recorded from Bedrock and Vertex, through the running gateway."""

import json
import re
from urllib.parse import unquote

import anthropic
import pytest

from tests.support.corpus import exchanges
from tests.support.wire import STAND_IN

ALLOW = "default: allow\nchecks: {declared: ignore, schema: ignore, stop_reason: ignore}"
DENY = 'rules: {id: remote, allow: "server.*"}'
TOKEN = {"x-api-key": None, "authorization": "Bearer made-up"}

platforms = pytest.mark.parametrize("platform", ["bedrock", "vertex"])


@platforms
def test_allowed_traffic_passes_byte_for_byte(serve, upstream, corpus, platform):
    gateway, recorded = serve(ALLOW, config={"upstream": {"platform": platform}}), exchanges(corpus, platform)
    assert len(recorded) > 15
    for each in recorded:
        upstream.script(each.answer)
        response = gateway.post(each.request, each.path, headers=TOKEN)
        assert (response.status_code, response.content) == (each.answer.status, each.answer.body), each.id
        assert (upstream.requests[-1].path, upstream.requests[-1].body) == (each.path, each.request)


def read_with_sdk(client, exchange):
    model = unquote(re.search("models?/([^/]+?)(/invoke|:raw|:streamRaw)", exchange.path)[1])
    body = {"model": f"recorded-{model}", "max_tokens": 1, "messages": [], "extra_body": json.loads(exchange.request)}
    if "stream" not in exchange.answer.content_type:
        return client.messages.create(**body)
    with client.messages.stream(**body) as stream:
        return stream.get_final_message()


@platforms
@pytest.mark.parametrize("on_deny", ["notice", "feedback"])
def test_the_sdk_finds_no_denied_call(serve, upstream, corpus, platform, on_deny):
    url = serve(DENY, config={"upstream": {"platform": platform}}).url
    shared = {"max_retries": 0, "default_headers": {"x-tool-gateway-on-deny": on_deny}}
    shared["http_client"] = anthropic.DefaultHttpxClient(trust_env=False)
    if platform == "bedrock":
        client = anthropic.AnthropicBedrock(base_url=url, api_key="made-up", aws_region="us-east-1", **shared)
    else:
        client = anthropic.AnthropicVertex(
            base_url=f"{url}/v1", access_token="made-up", project_id="p", region="us", **shared
        )
    with_calls = [each for each in exchanges(corpus, platform) if "tool_use" in each.tags]
    assert len(with_calls) > 5
    with client:
        for each in with_calls:
            upstream.script(each.answer)
            content = read_with_sdk(client, each).content
            names = [block.name for block in content if block.type == "tool_use"]
            assert all(name.startswith(STAND_IN) for name in names) and "was denied" in str(content), each.id
