"""Where a request would go. Nothing is sent."""

import pytest

from gateway.config import UpstreamConfig
from gateway.errors import ApiError
from gateway.platforms import open_platform

PREDICT = "/projects/p/locations/{}/publishers/anthropic/models/m@1:rawPredict"
WORKSPACE = "/v1/projects/p/locations/global/workspaces/w/invoke/v1/messages"
RUNTIME = "https://bedrock-runtime.us-east-1.amazonaws.com"
AZURE = "https://r.services.ai.azure.com/anthropic"


@pytest.mark.parametrize(
    ("platform", "url", "path", "expected"),
    [
        ("aws", None, "/v1/messages", "https://aws-external-anthropic.us-east-1.api.aws/v1/messages"),
        ("bedrock", None, "/model/a%2Fb/invoke", RUNTIME + "/model/a%2Fb/invoke"),
        ("bedrock", None, "/v1/messages", RUNTIME + "/anthropic/v1/messages"),
        ("bedrock", None, "/anthropic/v1/messages", RUNTIME + "/anthropic/v1/messages"),
        ("foundry", AZURE, "/v1/messages", AZURE + "/v1/messages"),
        ("foundry", AZURE, "/anthropic/v1/messages", AZURE + "/v1/messages"),
        ("vertex", None, PREDICT.format("global"), "https://aiplatform.googleapis.com/v1" + PREDICT.format("global")),
        (
            "vertex",
            None,
            "/v1" + PREDICT.format("eu"),
            "https://aiplatform.eu.rep.googleapis.com/v1" + PREDICT.format("eu"),
        ),
        (
            "vertex",
            None,
            PREDICT.format("us-east5"),
            "https://us-east5-aiplatform.googleapis.com/v1" + PREDICT.format("us-east5"),
        ),
        ("vertex", None, WORKSPACE, "https://claude.googleapis.com" + WORKSPACE),
    ],
)
def test_the_upstream_url(platform, url, path, expected):
    opened = open_platform(UpstreamConfig(platform=platform, region="us-east-1", **({"url": url} if url else {})))
    assert (opened.route("POST", path)[0].name, opened.url_for(path)) == ("messages", expected)


@pytest.mark.parametrize(
    ("platform", "path"),
    [
        ("vertex", PREDICT.format("evil.example%2F")),
        ("vertex", PREDICT.format("us").replace("anthropic", "google")),
        ("bedrock", "/model/a%2F..%2Fb/invoke"),
        ("bedrock", "/v1/messages/batches"),
    ],
)
def test_a_path_that_could_lead_elsewhere_is_refused(platform, path):
    with pytest.raises(ApiError, match="not served"):
        open_platform(UpstreamConfig(platform=platform, region="us-east-1")).route("POST", path)
