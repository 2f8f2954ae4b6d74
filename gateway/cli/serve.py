import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from gateway.config import load_config
from gateway.policy import load_policy
from gateway.proxy.app import create_app
from gateway.proxy.server import create_server, listen, url_of
from gateway.proxy.services import Services
from gateway.proxy.workers import Workers
from gateway.telemetry.logs import log, start_logging
from gateway.telemetry.metrics import share_among_workers


def _option(name: str, metavar: str, meaning: str, kind: Any = str) -> Callable[[Any], Any]:
    variable = f"TOOL_GATEWAY_{name.upper().replace('-', '_')}"
    return click.option(f"--{name}", metavar=metavar, type=kind, help=meaning, envvar=variable, show_envvar=True)


@click.command()
@_option("policy", "PATH", "A policy file or directory. Default: the starter policy.")
@_option("config", "FILE", "A config file.", click.Path(path_type=Path))
@_option("upstream", "URL", "The API behind the gateway. Default: https://api.anthropic.com.")
@_option("host", "H", "The address to listen on. Default: 127.0.0.1.")
@_option("port", "N", "The port to listen on. Default: 8080.", int)
@_option("workers", "N", "How many processes serve. Default: 1.", int)
def serve(config: Path | None, upstream: str | None, **flags: object) -> None:
    """Run the proxy. A flag beats its variable, which beats the config file."""
    settings = load_config(
        config, {"upstream.url": upstream, "store": os.environ.get("TOOL_GATEWAY_STORE") or None, **flags}
    )
    policy = load_policy(Path(settings.policy))
    start_logging()
    with ExitStack() as stack:
        if settings.workers > 1:
            share_among_workers(stack.enter_context(TemporaryDirectory(prefix="tool-gateway-")))
        server = create_server(create_app(Services(settings, policy)))
        listener = listen(settings.host, settings.port)
        log(
            "listening",
            url=url_of(listener),
            policy=settings.policy,
            revision=policy.revision,
            mode=policy.settings.mode,
        )
        if settings.workers > 1:
            Workers(settings.workers, listener, lambda: server.run([listener])).run()
        else:
            server.run([listener])
