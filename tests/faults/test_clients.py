"""Clients misbehave, and those beside them notice nothing."""

import random
import time
from contextlib import ExitStack

import pytest
from aiohttp import web

from tests.faults.load import BODIES, POLICY, Load, honest, outcome, returning_to_rest
from tests.support.builders import events, reply, sse, text
from tests.support.effort import EFFORT, SEED
from tests.support.gateway import eventually, run_gateway
from tests.support.processes import memory, needs_proc
from tests.support.upstream import Raw
from tests.support.wire import connect, post, read_answer

pytestmark = needs_proc

WIRE = post(BODIES[0])


@pytest.fixture
def gateway(upstream):
    config = {"caps": {"client_silence_seconds": 2, "unread_seconds": 2}}
    with run_gateway(POLICY, upstream.url, config=config) as it, returning_to_rest(it, upstream):
        with Load(it.url) as load:
            yield it
        assert set(load.tally) == {"served"}


def test_hanging_up_at_any_point(gateway):
    rng = random.Random(SEED)
    for _ in range(800 * EFFORT):
        with connect(gateway) as client:
            sent = rng.choice([rng.randrange(80), rng.randrange(len(WIRE)), len(WIRE), len(WIRE)])
            client.sendall(WIRE[:sent])
            if sent == len(WIRE) and rng.random() < 0.5:
                assert client.recv(1) == b"H"
    assert gateway.metric("tool_gateway_requests_total", status="499") > 0


def test_a_slow_sender_is_served_and_one_that_stops_is_told(gateway):
    with ExitStack() as stack:
        silent, in_head, in_body, slow = (stack.enter_context(connect(gateway)) for _ in range(4))
        in_head.sendall(WIRE[:30])
        in_body.sendall(WIRE[:1000])
        for start in range(0, len(WIRE), 4000):
            slow.sendall(WIRE[start : start + 4000])
            time.sleep(0.05)
        assert [outcome(*read_answer(each)) for each in (slow, in_head, in_body)] == ["served", "error", "error"]
        assert silent.recv(1) == in_head.recv(1) == b""


def test_a_slow_reader_gets_all_of_its_stream(gateway, upstream):
    start, opening, delta, *rest = events(reply(text("x" * 100_000)))
    stream = sse([start, opening, *[delta] * 200, *rest])
    upstream.respond = lambda each: Raw(stream, 200, "text/event-stream") if each.body == b"{}" else honest(each)
    with gateway.http.stream("POST", "/v1/messages", content=b"{}") as response:
        assert b"".join(time.sleep(0.01) or piece for piece in response.iter_bytes(100_000)) == stream


def test_a_reader_that_stops_holds_the_upstream_back_and_is_dropped(gateway, upstream):
    start, opening, delta, *_ = events(reply(text("x" * 100_000)))
    written, ended = [], []

    async def endless(request):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        try:
            await response.write(sse([start, opening]))
            for _ in range(5000):
                await response.write(piece := sse([delta]))
                written.append(len(piece))
        finally:
            ended.append(True)
        return response

    upstream.respond = lambda recorded: endless if recorded.body == b"{}" else honest(recorded)
    before = memory(gateway.process.pid, "HWM")
    with connect(gateway) as client:
        client.sendall(post(b"{}"))
        eventually(lambda: ended)
    # The kernel's buffers take some.
    assert 0 < sum(written) < 100 * 10**6
    assert memory(gateway.process.pid, "HWM") - before < 20 * 10**6
