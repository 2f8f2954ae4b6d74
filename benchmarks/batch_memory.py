"""How much memory a 500 MB results file adds to the gateway. Run: python -m benchmarks.batch_memory"""

import json
import re
import time
from pathlib import Path

from tests.support.builders import call, reply, text
from tests.support.gateway import run_gateway
from tests.support.upstream import Raw, Upstream

SIZE = 500 * 10**6


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 10**6


def line(tool):
    message = reply(text("word " * 800), call(tool, {"id": 7}))
    return json.dumps({"custom_id": tool, "result": {"type": "succeeded", "message": message}}).encode() + b"\n"


def main():
    chunk = line("read") * 9 + line("wipe")
    count = SIZE // len(chunk) + 1
    with Upstream() as upstream, run_gateway("rules: {id: reads, allow: read}", upstream.url) as gateway:
        upstream.script(Raw([chunk] * count))
        before, started = peak_megabytes(gateway.process.pid), time.monotonic()
        with gateway.http.stream("GET", "/v1/messages/batches/b/results") as response:
            lines = sum(piece.count(b"\n") for piece in response.iter_bytes())
        added = peak_megabytes(gateway.process.pid) - before
        denied = gateway.metric("tool_gateway_tool_calls_total", decision="deny")
    assert (lines, denied) == (10 * count, count)
    seconds = time.monotonic() - started
    print(f"{count * len(chunk) / 10**6:.0f} MB, {lines} lines, {count} denied: {added:.1f} MB added, {seconds:.0f} s")


if __name__ == "__main__":
    main()
