"""Signs requests with the gateway's own AWS credentials, wherever botocore finds them."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import parse_qsl, quote, urlencode

import httpx

from gateway.errors import ApiError, no_credentials
from gateway.platforms.base import require_extra

_LARGEST_BODY = 512 * 2**20
_IN_MEMORY = 2**20
_SLICE = 64 * 1024
# Not the rest, which a transport may respell.
_SIGNED = ("content-type", "anthropic-version", "anthropic-workspace-id")


class SigV4:
    def __init__(self, region: str, service: Callable[[httpx.URL], str]) -> None:
        require_extra("aws", "botocore")
        self._region = region
        self._service = service
        self._credentials: Any = None
        self._lock = threading.Lock()

    async def sign(self, request: httpx.Request) -> None:
        if request.url.query:
            # botocore signs the query as it is spelled, and AWS checks it in its canonical spelling.
            pairs = parse_qsl(request.url.query.decode(), keep_blank_values=True)
            request.url = request.url.copy_with(query=urlencode(pairs, quote_via=quote).encode())
        if isinstance(request.stream, httpx.ByteStream):
            return await asyncio.to_thread(self._sign, request, request.content)
        # The signature covers the body, so all of it must arrive before any can be sent.
        assert isinstance(request.stream, httpx.AsyncByteStream)
        spool = _Spool()
        async for piece in request.stream:
            if spool.file.tell() + len(piece) > _LARGEST_BODY:
                raise ApiError(413, f"the request is larger than the {_LARGEST_BODY} bytes that the gateway signs")
            spool.file.write(piece)
        request.headers.pop("transfer-encoding", None)
        request.headers["content-length"] = str(spool.file.tell())
        spool.file.seek(0)
        request.stream = spool
        return await asyncio.to_thread(self._sign, request, spool.file)

    def _sign(self, request: httpx.Request, body: bytes | IO[bytes]) -> None:
        """Finding and refreshing credentials blocks, so this runs on a thread."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.session import Session

        try:
            with self._lock:
                self._credentials = self._credentials or Session().get_credentials()
            credentials = self._credentials.get_frozen_credentials()
        except Exception as error:
            raise no_credentials("AWS", error if self._credentials else None) from None
        headers = {name: request.headers[name] for name in _SIGNED if name in request.headers}
        signed = AWSRequest(request.method, str(request.url), headers, body)
        SigV4Auth(credentials, self._service(request.url), self._region).add_auth(signed)
        request.headers.update(dict(signed.headers))


class _Spool(httpx.AsyncByteStream):
    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with self.file:
            while piece := self.file.read(_SLICE):
                yield piece

    def __del__(self) -> None:
        self.file.close()
