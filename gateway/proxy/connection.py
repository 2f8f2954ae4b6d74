"""A client's connection. uvicorn bounds neither the size of a request's headers nor the wait for them."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from gateway.errors import ApiError
from gateway.messages.strict_json import dumps

_LARGEST_HEAD = 64 * 1024


class Connection(HttpToolsProtocol):
    def __init__(self, *args: Any, patience: float, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._patience = patience
        self._timer: asyncio.TimerHandle | None = None
        self._in_head = False
        self._room = _LARGEST_HEAD
        """For what is not a body: a head, or the framing and trailers of a chunked body."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest and not self.transport.is_closing():
            piece, rest = rest[: self._room], rest[self._room :]
            self._room -= len(piece)
            super().data_received(piece)  # type: ignore[arg-type]
            if not self._room:
                self._refuse(ApiError(431, f"the request's headers are larger than {_LARGEST_HEAD} bytes"))
        # Also for the rest of a body that was refused, which uvicorn reads and drops with no end in sight.
        if self._idle:
            self._start_waiting()

    def on_message_begin(self) -> None:
        self._in_head = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._in_head, self._room = False, _LARGEST_HEAD
        self._stop_waiting()
        super().on_headers_complete()
        # uvicorn would add trailers to the headers, and a front proxy that strips a header may let its trailer by.
        self.headers = []

    def on_body(self, body: bytes) -> None:
        self._room = _LARGEST_HEAD
        super().on_body(body)

    def send_400_response(self, msg: str) -> None:
        self._refuse(ApiError(400, "the request is not valid HTTP/1.1"))

    @property
    def _idle(self) -> bool:
        return not self.cycle or self.cycle.response_complete

    def _start_waiting(self) -> None:
        self._timer = self._timer or self.loop.call_later(self._patience, self._give_up)

    def _stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _give_up(self) -> None:
        if self._in_head:
            late = f"the request's headers took more than {self._patience:g} s (caps.client_silence_seconds)"
            self._refuse(ApiError(408, late))
        self.transport.close()

    def _refuse(self, error: ApiError) -> None:
        if not self.transport.is_closing() and (self._idle or not self.cycle.response_started):
            body = dumps(error.envelope())
            head = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n" % len(body)
            self.transport.write(STATUS_LINE[error.status] + head + body)
        self.transport.close()
