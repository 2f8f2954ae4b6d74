"""One request, from socket to socket."""

import logging
import time
from functools import partial

import httpx
from starlette.types import Receive, Scope, Send

from gateway.errors import ApiError, UpstreamError
from gateway.identity import Caller
from gateway.messages.conversation import parse_request, read_conversation, restore_request
from gateway.messages.strict_json import dumps
from gateway.platforms import Route, Treatment
from gateway.proxy.client import HUNG_UP, Client
from gateway.proxy.credentials import upstream_headers
from gateway.proxy.headers import Headers, without
from gateway.proxy.judge import Judge
from gateway.proxy.relay import StreamRelay, relay_json, relay_unread
from gateway.proxy.services import Services
from gateway.telemetry.logs import log


class Gateway:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        metrics, started, route_name = self._services.metrics, time.perf_counter(), "other"
        client = Client(scope, receive, send, self._services.config.caps.client_silence_seconds)
        metrics.active_requests.inc()
        try:
            with client:
                route = self._services.platform.route(client.method, client.path)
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
        caller = await services.identity.identify(client)
        if route.shared and services.config.upstream.holds_credential and not services.config.shared_routes:
            raise ApiError(
                403,
                f"{route.name} would be shared among all users of the gateway; set shared_routes: true to allow that",
            )
        headers = upstream_headers(services, client)
        if route.treatment is Treatment.PASS:
            request, judge = await self._unread_request(client, headers), None
        else:
            request, judge = await self._read_request(client, headers, route, caller)

        async with self._services.upstream.send(request) as response:
            if response.status >= 500:
                services.metrics.upstream_errors.labels("status").inc()
            if judge is None or response.status >= 400:
                await relay_unread(client, response)
            elif framing := self._services.platform.framing(response.content_type):
                await StreamRelay(services, client, response, judge, framing).run()
            else:
                await relay_json(services, client, response, judge)

    async def _unread_request(self, client: Client, headers: Headers) -> httpx.Request:
        if length := client.header(b"content-length"):
            headers.append((b"content-length", length.encode()))
        has_body = int(length or 0) or client.header(b"transfer-encoding")
        body = client.chunks() if has_body else await client.read(0, "no body")
        return self._services.upstream.request(client.method, client.path, client.query, headers, body)

    async def _read_request(
        self, client: Client, headers: Headers, route: Route, caller: Caller
    ) -> tuple[httpx.Request, Judge | None]:
        """A function of its own, so that the parsed request is let go before the reply begins."""
        services, caps = self._services, self._services.config.caps
        body = await client.read(caps.request_bytes, "caps.request_bytes")
        request = parse_request(body, caps.json_depth)
        if denied := restore_request(request):
            body = dumps(request)
        judge = None
        if route.treatment is Treatment.CHECK:
            user = caller.user_for(request)
            conversation = read_conversation(request, denied, partial(services.threads.recall, user))
            judge = Judge(services, client, user, conversation)
        elif request.get("thread") is not None:
            # Not even the size of another user's thread is to be had.
            read_conversation(request, denied, partial(services.threads.recall, caller.user))
        headers = without((b"content-encoding",), headers)
        return self._services.upstream.request(client.method, client.path, client.query, headers, body), judge

    async def _refuse(self, client: Client, error: ApiError) -> None:
        if isinstance(error, UpstreamError):
            self._services.metrics.upstream_errors.labels(error.kind).inc()
        if error.code != "thread_not_found":
            level = logging.WARNING if error.status >= 500 else logging.INFO
            log("error", level, id=client.id, status=error.status, message=error.message)
        if client.status is None:
            headers, body = self._services.platform.error(error)
            if error.status < 500 and error.status != 408:
                headers.append((b"x-should-retry", b"false"))
            await client.respond(error.status, [(b"content-type", b"application/json"), *headers], body)
        elif client.framing:
            await client.write(client.framing.error(error), last=True)
        # Otherwise the response is left unfinished, and the server drops the connection: that is all that can be said.
