"""What a platform must say about itself. The defaults are those of Anthropic's own API."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from gateway.config import UpstreamConfig
from gateway.errors import ApiError, SetupError
from gateway.messages.framing import Framing
from gateway.messages.sse import ServerSentEvents
from gateway.messages.strict_json import dumps

# No dot segment and no escape, with which a path could mean another route to the upstream.
ID = r"[A-Za-z0-9_][A-Za-z0-9_.:@-]*"

_REFUSED = {
    "the OpenAI-style API": "/v1/(chat/completions|responses)",
    "Managed Agents": "/v1/(agents|sessions|environments|deployments)",
    "the Converse API": "/converse(-stream)?$",
}


class Treatment(Enum):
    CHECK = auto()
    """The reply's calls are judged."""
    RESTORE = auto()
    """The request holds a history, whose stand-ins are restored."""
    CREATE_BATCH = auto()
    """Each item is read as a request of its own."""
    BATCH = auto()
    """The response tells where a batch's results are."""
    RESULTS = auto()
    """Each line of the response is a reply to be judged."""
    PASS = auto()


@dataclass(frozen=True)
class Route:
    name: str
    """The label in metrics."""
    treatment: Treatment
    pattern: str
    """Matches `METHOD /raw/path`."""
    shared: bool = False
    """What it stores belongs to the upstream account, so with one held credential every user would see it."""


class Platform:
    routes: Sequence[Route]
    default_url: str

    def __init__(self, config: UpstreamConfig) -> None:
        self.url = config.url or self.default_url
        self.key = _read_key(config.key_env) if config.key_env else None
        self._routes = [(re.compile(route.pattern), route) for route in self.routes]

    def route(self, method: str, path: str) -> Route:
        target = f"{method} {path}"
        for pattern, route in self._routes:
            if pattern.fullmatch(target):
                return route
        api = next((name for name, pattern in _REFUSED.items() if re.search(pattern, path)), None)
        why = (
            f"{api} carries calls that the gateway does not read; use the Messages API"
            if api
            else "the gateway passes only routes that it knows how to check"
        )
        raise ApiError(404, f"{target[:200]} is not served: {why}")

    def key_headers(self, key: bytes) -> list[tuple[bytes, bytes]]:
        return [(b"x-api-key", key)]

    def framing(self, content_type: str) -> Framing | None:
        """None if a reply of this type is not a stream."""
        return ServerSentEvents() if content_type == "text/event-stream" else None

    def error(self, error: ApiError) -> tuple[list[tuple[bytes, bytes]], bytes]:
        """The extra headers and the JSON body of the gateway's own error."""
        return [], dumps(error.envelope())


def _read_key(variable: str) -> bytes:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch("[!-~]+", key):
        raise SetupError(
            f"upstream.key_env: the variable {variable} {'holds more than a key' if key else 'is not set'}"
        )
    return key.encode()
