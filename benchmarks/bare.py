"""A pass-through on Starlette and aiohttp that reads nothing. Arguments: a port, and the upstream's URL."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

_ONE_HOP = ("host", "connection", "content-length", "transfer-encoding")


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[dict[str, object]]:
    async with aiohttp.ClientSession(sys.argv[2], connector=aiohttp.TCPConnector(limit=0)) as session:
        yield {"session": session}


async def forward(request: Request) -> Response:
    headers = {name: value for name, value in request.headers.items() if name not in _ONE_HOP}
    answer = await request.state.session.post(request.url.path, data=await request.body(), headers=headers)
    headers = {name: value for name, value in answer.headers.items() if name.lower() not in _ONE_HOP}
    if answer.content_type == "text/event-stream":
        return StreamingResponse(answer.content.iter_any(), answer.status, headers)
    return Response(await answer.read(), answer.status, headers)


if __name__ == "__main__":
    app = Starlette(routes=[Route("/v1/messages", forward, methods=["POST"])], lifespan=lifespan)
    uvicorn.run(app, port=int(sys.argv[1]), backlog=4096, log_level="warning", server_header=False, date_header=False)
