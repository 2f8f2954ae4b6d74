"""Runs the application on a socket."""

import multiprocessing
import os
import socket

import uvicorn
from starlette.types import ASGIApp

from gateway.errors import SetupError

_BACKLOG = 4096
# Longer than common load balancers keep an idle connection, so that it is never the gateway that closes one in use.
_KEEP_ALIVE_SECONDS = 75


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise SetupError(f"cannot listen on {host}:{port}: {error.strerror}") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    async def on_tick(self, counter: int) -> bool:
        # A worker whose parent was killed would hold on to the port, and nobody would replace it.
        parent = multiprocessing.parent_process()
        return await super().on_tick(counter) or (parent is not None and os.getppid() != parent.pid)


def create_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        loop="uvloop",
        http="httptools",
        ws="none",
        interface="asgi3",
        lifespan="on",
        log_config=None,
        access_log=False,
        # The upstream's Server and Date pass through, and the peer's address is never taken from a header.
        server_header=False,
        date_header=False,
        proxy_headers=False,
        backlog=_BACKLOG,
        timeout_graceful_shutdown=600,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
    )
    return _Server(config)
