"""One request, from socket to socket."""

import logging
import time
from functools import partial

import httpx
from starlette.types import Receive, Scope, Send

from gateway.errors import ApiError, UpstreamError
from gateway.messages.conversation import parse_request, read_conversation, restore_request
from gateway.messages.strict_json import dumps
from gateway.platforms import Anthropic, Route, Treatment
from gateway.proxy.client import HUNG_UP, Client
from gateway.proxy.headers import for_upstream, without
from gateway.proxy.judge import Judge
from gateway.proxy.relay import StreamRelay, relay_json, relay_unread
from gateway.proxy.services import Services
from gateway.proxy.upstream import Upstream
from gateway.telemetry.logs import log


class Gateway:
    def __init__(self, services: Services) -> None:
        config = services.config
        self._services = services
        self._platform = Anthropic()
        self.upstream = Upstream(
            config.upstream.url or self._platform.default_url, config.caps.upstream_silence_seconds
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        metrics, started, route_name = self._services.metrics, time.perf_counter(), "other"
        client = Client(scope, receive, send, self._services.config.caps.client_silence_seconds)
        metrics.active_requests.inc()
        try:
            with client:
                route = self._platform.route(client.method, client.path)
                route_name = route.name
                await self._forward(client, route)
        except ApiError as error:
            await self._refuse(client, client.stalled or error)
        except Exception:
            log("internal error", logging.ERROR, trace=True, id=client.id)
            await self._refuse(client, ApiError(500, f"an internal error stopped request {client.id}"))
        finally:
            metrics.active_requests.dec()
            metrics.count_request(route_name, client.status or HUNG_UP, time.perf_counter() - started)

    async def _forward(self, client: Client, route: Route) -> None:
        services = self._services
        if route.treatment is Treatment.PASS:
            request, judge = await self._unread_request(client), None
        else:
            request, judge = await self._read_request(client, route)

        async with self.upstream.send(request) as response:
            if response.status >= 500:
                services.metrics.upstream_errors.labels("status").inc()
            if judge is None or response.status >= 400:
                await relay_unread(client, response)
            elif framing := self._platform.framing(response.content_type):
                await StreamRelay(services, client, response, judge, framing).run()
            else:
                await relay_json(services, client, response, judge)

    async def _unread_request(self, client: Client) -> httpx.Request:
        headers = for_upstream(client.headers)
        if length := client.header(b"content-length"):
            headers.append((b"content-length", length.encode()))
        has_body = int(length or 0) or client.header(b"transfer-encoding")
        body = client.chunks() if has_body else await client.read(0, "no body")
        return self.upstream.request(client.method, client.path, client.query, headers, body)

    async def _read_request(self, client: Client, route: Route) -> tuple[httpx.Request, Judge | None]:
        """A function of its own, so that the parsed request is let go before the reply begins."""
        services, caps = self._services, self._services.config.caps
        body = await client.read(caps.request_bytes, "caps.request_bytes")
        request = parse_request(body, caps.json_depth)
        if denied := restore_request(request):
            body = dumps(request)
        judge = None
        if route.treatment is Treatment.CHECK:
            conversation = read_conversation(request, denied, partial(services.threads.recall, None))
            judge = Judge(services, client, conversation)
        headers = without((b"content-encoding",), for_upstream(client.headers))
        return self.upstream.request(client.method, client.path, client.query, headers, body), judge

    async def _refuse(self, client: Client, error: ApiError) -> None:
        if isinstance(error, UpstreamError):
            self._services.metrics.upstream_errors.labels(error.kind).inc()
        if error.code != "thread_not_found":
            level = logging.WARNING if error.status >= 500 else logging.INFO
            log("error", level, id=client.id, status=error.status, message=error.message)
        if client.status is None:
            headers, body = self._platform.error(error)
            if error.status < 500 and error.status != 408:
                headers.append((b"x-should-retry", b"false"))
            await client.respond(error.status, [(b"content-type", b"application/json"), *headers], body)
        elif client.framing:
            await client.write(client.framing.error(error), last=True)
        # Otherwise the response is left unfinished, and the server drops the connection: that is all that can be said.
