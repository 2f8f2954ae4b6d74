"""Checks a SigV4 signature as AWS does, on the bytes received. It shares no code with botocore."""

import hmac
import re
from hashlib import sha256
from urllib.parse import quote, unquote

ACCESS_KEY = "AKIAMADEUPFORTESTS00"
SECRET_KEY = "made-up-secret"
REGION = "eu-west-1"


def assert_signed(sent, service):
    (authorization,) = sent.headers.getall("authorization")
    found = re.fullmatch(r"AWS4-HMAC-SHA256 Credential=(\S+), SignedHeaders=(\S+), Signature=(\w+)", authorization)
    assert found, authorization
    credential, signed, signature = found.groups()
    (moment,) = sent.headers.getall("x-amz-date")
    scope = [moment[:8], REGION, service, "aws4_request"]
    assert credential.split("/") == [ACCESS_KEY, *scope]
    assert {"host", "x-amz-date", *(["x-amz-security-token"] if "x-amz-security-token" in sent.headers else [])} <= {
        *signed.split(";")
    }

    key = f"AWS4{SECRET_KEY}".encode()
    for part in scope:
        key = hmac.digest(key, part.encode(), sha256)
    digest = sha256(_canonical_request(sent, signed).encode()).hexdigest()
    statement = "\n".join(["AWS4-HMAC-SHA256", moment, "/".join(scope), digest])
    assert signature == hmac.digest(key, statement.encode(), sha256).hex()


def _canonical_request(sent, signed):
    path, _, query = sent.path.partition("?")
    pairs = sorted([_encoded(side) for side in pair.partition("=")[::2]] for pair in query.split("&") if pair)
    headers = "".join(f"{name}:{' '.join(','.join(sent.headers.getall(name)).split())}\n" for name in signed.split(";"))
    query = "&".join(map("=".join, pairs))
    # Every service but S3 escapes the already escaped path once more.
    return "\n".join([sent.method, quote(path), query, headers, signed, sha256(sent.body).hexdigest()])


def _encoded(text):
    return quote(unquote(text), safe="")
