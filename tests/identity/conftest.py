from types import SimpleNamespace

import pytest

from tests.identity.callers import add_key, probe
from tests.identity.provider import Signer, jwt_config, publish
from tests.support.upstream import Upstream


@pytest.fixture
def upstream(upstream):
    upstream.respond = probe
    return upstream


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """A keys file that no test changes, and the keys in it."""
    file = tmp_path_factory.mktemp("keys") / "keys.yaml"
    return SimpleNamespace(
        file=str(file),
        alice=add_key(file, "alice", "--group", "finance", "--group", "admins"),
        bob=add_key(file, "bob"),
        backend=add_key(file, "backend", "--delegate", "--group", "admins"),
    )


@pytest.fixture(scope="session")
def provider():
    """A provider whose keys no test changes."""
    signers = {algorithm: Signer(f"key-{algorithm}", algorithm) for algorithm in ("RS256", "PS256", "ES256", "EdDSA")}
    with Upstream() as server:
        publish(server, *signers.values())
        yield SimpleNamespace(config=jwt_config(server), signers=signers, token=signers["RS256"].token)
