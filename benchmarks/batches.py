"""How much memory a 500 MB file of batch results adds to the gateway."""

import json
import time

from benchmarks.report import figure, table
from tests.support.builders import call, reply, text
from tests.support.gateway import run_gateway
from tests.support.processes import memory
from tests.support.upstream import Raw, Upstream

_SIZE = 500 * 10**6


def _line(tool: str) -> bytes:
    message = reply(text("word " * 800), call(tool, {"id": 7}))
    return json.dumps({"custom_id": tool, "result": {"type": "succeeded", "message": message}}).encode() + b"\n"


def measure() -> None:
    chunk = _line("read") * 9 + _line("wipe")
    count = _SIZE // len(chunk) + 1
    with Upstream() as upstream, run_gateway("rules: {id: reads, allow: read}", upstream.url) as gateway:
        upstream.script(Raw([chunk] * count))
        before, started = memory(gateway.process.pid, "HWM"), time.monotonic()
        with gateway.http.stream("GET", "/v1/messages/batches/b/results") as response:
            lines = sum(piece.count(b"\n") for piece in response.iter_bytes())
        added, seconds = memory(gateway.process.pid, "HWM") - before, time.monotonic() - started
        denied = gateway.metric("tool_gateway_tool_calls_total", decision="deny")
    assert (lines, denied) == (10 * count, count)
    row = [f"{count * len(chunk) / 10**6:.0f} MB", f"{lines:,}", f"{count:,}", figure(added / 10**6), figure(seconds)]
    table(["Batch results", "Lines", "Denied", "Added memory, MB", "Seconds"], [row])
