"""Server-sent events, in linear time however the bytes are split."""

import re
from collections.abc import Iterator

from gateway.errors import ApiError, unreadable
from gateway.messages.framing import Frame
from gateway.messages.strict_json import Json, dumps

_USUAL = re.compile(rb"event: ([a-z_]+)\ndata: (.*)\n\n")
# A CR at the very end might be half of a CRLF, so it waits for the next byte.
_BLANK_LINE = re.compile(rb"(?:\r\n|\n|\r(?!\n))(?:\r\n|\n|\r(?=[^\n]))")


class ServerSentEvents:
    def __init__(self) -> None:
        self._buffer = bytearray()

    @property
    def buffered(self) -> int:
        return len(self._buffer)

    def feed(self, chunk: bytes) -> Iterator[Frame]:
        start = 0
        if not self._buffer and b"\r" not in chunk:
            while usual := _USUAL.match(chunk, start):
                start = usual.end()
                yield Frame(usual[0], usual[1].decode(), usual[2] or None)
            if start == len(chunk):
                return
        searched = max(len(self._buffer) - 3, 0)
        self._buffer += chunk[start:]
        ends = [blank.end() for blank in _BLANK_LINE.finditer(self._buffer, searched)]
        raws = [bytes(self._buffer[begin:end]) for begin, end in zip([0, *ends], ends, strict=False)]
        del self._buffer[: ends[-1] if ends else 0]
        yield from map(_frame, raws)

    def finish(self) -> Iterator[Frame]:
        """Some clients act on a last event that lacks its blank line, so it counts."""
        if self._buffer:
            raw, self._buffer = bytes(self._buffer), bytearray()
            yield _frame(raw)

    def encode(self, event: Json) -> bytes:
        return b"event: %s\ndata: %s\n\n" % (event["type"].encode(), dumps(event))

    def error(self, error: ApiError) -> bytes:
        return self.encode(error.envelope())


def _frame(raw: bytes) -> Frame:
    name, data = b"", []
    for line in raw.splitlines():
        key, _, value = line.partition(b":")
        if key == b"event":
            name = value.removeprefix(b" ")
        elif key == b"data":
            data.append(value.removeprefix(b" "))
        elif key not in (b"", b"id", b"retry"):
            # Clients differ on these: one skips a line that starts with a BOM, another reads it.
            raise unreadable("a line of the stream is not a server-sent event")
    return Frame(raw, name.decode(errors="replace"), b"\n".join(data) or None)
