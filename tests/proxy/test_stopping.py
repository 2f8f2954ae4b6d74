import json

from tests.support.builders import call, events, read_sse, reply, request, sse, text
from tests.support.gateway import PATIENCE, eventually, run_gateway
from tests.support.wire import Gated


def test_on_sigterm_it_turns_unready_and_lets_a_stream_finish(upstream):
    stream = events(reply(text("Hi"), call("read", {})))
    upstream.script(gate := Gated(sse(stream[:3]), sse(stream[3:])))
    with (
        run_gateway("default: allow", upstream.url) as gateway,
        gateway.http.stream("POST", "/v1/messages", json=request("read", stream=True)) as response,
    ):
        gateway.process.terminate()
        eventually(lambda: gateway.http.get("/readyz").status_code == 503)
        assert gateway.http.get("/healthz").status_code == 200
        gate.open()
        assert read_sse(response.read()) == stream
        assert gateway.process.wait(PATIENCE) == 0


def test_metrics_can_have_a_port_of_their_own(serve):
    gateway = serve("default: allow", config={"metrics_port": 0})
    url = json.loads(gateway.logs().splitlines()[0])["metrics_url"]
    assert "tool_gateway_policy_info" in gateway.http.get(f"{url}/metrics").text
    assert gateway.http.get("/metrics").status_code == gateway.http.post(f"{url}/v1/messages").status_code == 404
