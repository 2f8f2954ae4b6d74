"""Bedrock's binary frames, written apart from the gateway's own code and read with botocore."""

import json
import struct
from base64 import b64decode, b64encode
from binascii import crc32

EVENT_STREAM = "application/vnd.amazon.eventstream"


def frame(payload, headers):
    packed = b"".join(
        struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode()) for k, v in headers.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(packed) + len(body), len(packed))
    whole = prelude + struct.pack(">I", crc32(prelude)) + packed + body
    return whole + struct.pack(">I", crc32(whole))


def frames(events):
    headers = {":event-type": "chunk", ":content-type": "application/json", ":message-type": "event"}
    return b"".join(
        frame({"bytes": b64encode(json.dumps(event).encode()).decode(), "p": "abc"}, headers) for event in events
    )


def read_frames(data):
    """Each frame's event or, for an exception, its kind and message."""
    from botocore.eventstream import EventStreamBuffer

    buffer, found = EventStreamBuffer(), []
    buffer.add_data(data)
    for message in buffer:
        fields = json.loads(message.payload)
        kind = message.headers.get(":exception-type")
        found.append({"type": kind, **fields} if kind else json.loads(b64decode(fields["bytes"])))
    return found
