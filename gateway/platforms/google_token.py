"""Puts the gateway's own Google access token on requests, from the application default credentials."""

import asyncio
from functools import partial
from typing import Any

import httpx

from gateway.errors import no_credentials
from gateway.platforms.base import require_extra

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_REFRESH_SECONDS = 10


class GoogleToken:
    def __init__(self) -> None:
        require_extra("vertex", "google.auth", "requests")
        self._credentials: Any = None
        self._refreshing: asyncio.Task[Exception | None] | None = None

    async def sign(self, request: httpx.Request) -> None:
        if not (self._credentials and self._credentials.valid):
            # Requests that arrive meanwhile share one refresh, and its failure.
            if not self._refreshing or self._refreshing.done():
                self._refreshing = asyncio.create_task(asyncio.to_thread(self._refresh))
            if error := await asyncio.shield(self._refreshing):
                raise no_credentials("Google", error)
        headers: dict[str, str] = {}
        self._credentials.apply(headers)
        request.headers.update(headers)

    def _refresh(self) -> Exception | None:
        import google.auth
        from google.auth.transport.requests import Request

        try:
            credentials: Any = self._credentials or google.auth.default(scopes=_SCOPES)[0]
            credentials.refresh(partial(Request(), timeout=_REFRESH_SECONDS))
        except Exception as error:
            return error
        self._credentials = credentials
        return None
