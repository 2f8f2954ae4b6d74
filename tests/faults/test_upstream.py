"""The upstream fails at a random byte of every third reply."""

import asyncio
import random
import socket
import struct

import pytest
from aiohttp import web

from tests.faults.load import POLICY, Load, honest, returning_to_rest
from tests.support.effort import EFFORT, SEED
from tests.support.gateway import run_gateway
from tests.support.processes import needs_proc

pytestmark = needs_proc


async def resets(transport, rng):
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    transport.abort()


async def stalls(transport, rng):
    await asyncio.Future()


async def sends_garbage(transport, rng):
    transport.write(b"\xff" + rng.randbytes(200) + b"\r\n\r\n")
    await asyncio.Future()


def failing(fault, rng, failed):
    def respond(recorded):
        answer = honest(recorded)
        chunks = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in answer.body)
        whole = f"HTTP/1.1 200 OK\r\ncontent-type: {answer.content_type}\r\ntransfer-encoding: chunked\r\n\r\n".encode()
        whole += chunks

        async def fail(request):
            failed.append(True)
            # Short of the last event, after which a fault costs nothing.
            request.transport.write(whole[: rng.randrange(len(whole) - 60)])
            await fault(request.transport, rng)
            return web.Response()

        return fail if rng.random() < 1 / 3 else answer

    return respond


@pytest.mark.parametrize("fault", [resets, stalls, sends_garbage])
def test_each_failure_is_a_clear_error(upstream, fault):
    config = {"caps": {"upstream_silence_seconds": 1}}
    with run_gateway(POLICY, upstream.url, config=config) as gateway, returning_to_rest(gateway, upstream):
        upstream.respond = failing(fault, random.Random(SEED), failed := [])
        with Load(gateway.url) as load:
            load.wait_for(80 * EFFORT, "error")
    assert set(load.tally) == {"served", "error"} and load.tally["error"] == len(failed)


def test_kept_connections_are_closed_just_as_they_are_used_again(upstream):
    rng = random.Random(SEED)

    def respond(recorded):
        async def answer_and_close(request):
            asyncio.get_running_loop().call_later(rng.random() / 100, request.transport.close)
            answer = honest(recorded)
            return web.Response(body=b"".join(answer.body), content_type=answer.content_type)

        return answer_and_close

    with run_gateway(POLICY, upstream.url) as gateway, returning_to_rest(gateway, upstream):
        upstream.respond = respond
        with Load(gateway.url) as load:
            load.wait_for(300 * EFFORT)
            load.wait_for(1, "error")
    assert set(load.tally) == {"served", "error"}
