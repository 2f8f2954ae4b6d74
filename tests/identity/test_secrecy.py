"""No credential turns up where it does not belong."""

from pathlib import Path

import pytest

from tests.identity.callers import HELD_ENV, HELD_KEY, HOLDING, OWN, POLICY, UNKNOWN_KEY, add_key, ask, naming
from tests.identity.provider import Signer, jwt_config, publish
from tests.support.gateway import cli, run_gateway
from tests.support.upstream import Raw, Upstream
from tests.support.wire import dropped

CLIENTS_KEY = "made-up-key-of-the-clients-own"


def traffic(gateway, upstream, credentials):
    """Each credential in each header, on requests that end well and on requests that end badly."""
    for credential in credentials:
        for headers in (
            {OWN: credential, "x-api-key": CLIENTS_KEY},
            {OWN: credential, "x-api-key": credential},
            {"x-api-key": credential},
            {"x-api-key": CLIENTS_KEY, "authorization": f"Bearer {credential}"},
        ):
            yield ask(gateway, headers)
            yield ask(gateway, headers, stream=True, **naming("bob"))
            yield gateway.post(b"{", headers=headers)
            yield gateway.post(b"{}", "/v1/files", headers)
            yield gateway.post(b"{}", "/v1/unknown", headers)
    for failure in (dropped(None), Raw(b"not JSON"), Raw(b"{}", 500)):
        upstream.script(failure)
        yield ask(gateway, {OWN: credentials[0], "x-api-key": CLIENTS_KEY})


@pytest.mark.parametrize("holding", [False, True], ids=["forwarding", "holding"])
def test_no_key_or_token_leaks(upstream, keys, tmp_path, holding):
    file, signer = tmp_path / "keys.yaml", Signer("known")
    file.write_text(Path(keys.file).read_text())
    revoked = add_key(file, "carol")
    said = cli("keys", "revoke", "carol", "--file", file).stdout + cli("keys", "list", "--file", file).stdout
    tokens = [signer.token(), signer.token(exp=1), Signer("known").token(), Signer("unknown").token()]
    credentials = [keys.alice, keys.backend, revoked, UNKNOWN_KEY, *tokens]

    with Upstream() as jwks:
        publish(jwks, signer)
        config = {"identity": {"keys": str(file), "jwt": jwt_config(jwks)}} | (HOLDING if holding else {})
        with run_gateway(POLICY, upstream.url, config=config, env=HELD_ENV) as gateway:
            responses = list(traffic(gateway, upstream, credentials))
            metrics = gateway.http.get("/metrics").text
            logs = gateway.logs() + (gateway.folder / "stdout.log").read_text()

    assert {200, 400, 401, 404, 500, 502} <= {response.status_code for response in responses}
    assert "401" in logs and "401" in metrics and "alice" in said
    api_key = HELD_KEY if holding else CLIENTS_KEY
    assert {sent.headers["x-api-key"] for sent in upstream.requests} == {api_key}

    def shown(requests, but=None):
        return repr([(each.path, each.body, [h for h in each.headers.items() if h != but]) for each in requests])

    places = {
        "logs": logs,
        "metrics": metrics,
        "responses": repr([(response.headers.raw, response.content) for response in responses]),
        "upstream": shown(upstream.requests, but=("x-api-key", api_key)),
        "provider": shown(jwks.requests),
        "keys file": file.read_text(),
        "keys command": said,
    }
    # Either end of a key is a leak too. A token's secret is its signature.
    secrets = [each.rpartition(".")[2].removeprefix("tgk_") for each in (*credentials, HELD_KEY, CLIENTS_KEY)]
    pieces = [piece for secret in secrets for piece in (secret[:16], secret[-16:])]
    assert [(place, piece) for place, content in places.items() for piece in pieces if piece in content] == []
