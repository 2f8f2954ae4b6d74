"""Unsafe settings stop the gateway before it listens, with the cause."""

import subprocess

import pytest

from tests.identity.callers import HELD_ENV, HELD_KEY
from tests.support.gateway import COMMAND, clean_env

HOLDING = "upstream: {key_env: UPSTREAM_KEY}\n"
METADATA = "identity: {metadata: true}\n"


@pytest.fixture
def refusal(tmp_path, upstream):
    """What a gateway with this config says as it exits. One that starts to listen fails the test at once."""

    def start(config, env=None):
        (tmp_path / "config.yaml").write_text(f"version: 1\n{config}\n")
        command = [*COMMAND, "serve", "--config", "config.yaml", "--port", "0", "--upstream", upstream.url]
        said = ""
        with subprocess.Popen(
            command, env=clean_env(tmp_path, env), cwd=tmp_path, stderr=subprocess.PIPE, text=True
        ) as process:
            for line in process.stderr:
                said += line
                if '"listening"' in line:
                    process.kill()
        assert process.returncode == 2, said
        assert "Traceback" not in said
        return said

    return start


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (HOLDING, "identity"),
        ("identity: {}", "identity"),
        ("identity: {metadata: false}", "identity"),
        ("identity:\n#  keys: keys.yaml", "identity"),
        ("identity: {keys: missing.yaml}", "missing.yaml"),
        ("identity: {header: {user: x-user-id}}", "trust"),
        ("identity: {header: {user: x-user-id, trust: []}}", "trust"),
        ("identity: {header: {user: x-user-id, trust: [10.0.0.0/8, 0.0.0.0/0]}}", "0.0.0.0/0"),
        ("identity: {header: {user: x-user-id, trust: '::/0'}}", "::/0"),
        ("identity: {jwt: {issuer: me, jwks_url: 'http://127.0.0.1/jwks', audience: []}}", "audience"),
    ],
)
def test_an_unsafe_config(refusal, config, cause):
    assert cause in refusal(config, HELD_ENV)


def test_a_jwks_url_in_plain_http_must_be_loopback(refusal):
    # The missing keys file would stop the gateway before any fetch, should this check ever fail to.
    jwt = "{issuer: me, audience: gateway, jwks_url: 'http://localhost.invalid/jwks'}"
    said = refusal(f"identity: {{keys: missing.yaml, jwt: {jwt}}}")

    assert "jwks_url" in said and "https" in said


@pytest.mark.parametrize("value", [None, "", f"{HELD_KEY}\nmore"], ids=["unset", "empty", "two-lines"])
def test_the_variable_must_hold_a_key(refusal, value):
    said = refusal(HOLDING + METADATA, None if value is None else {"UPSTREAM_KEY": value})
    assert "UPSTREAM_KEY" in said and HELD_KEY not in said


def test_a_key_in_place_of_the_variables_name_is_not_repeated(refusal):
    said = refusal(f"upstream: {{key_env: {HELD_KEY}}}\n{METADATA}")
    assert "key_env" in said and HELD_KEY not in said


def test_a_key_in_place_of_its_hash_is_not_repeated(refusal, tmp_path, keys):
    (tmp_path / "keys.yaml").write_text(f"keys:\n  - {{user: bob, sha256: {keys.bob}}}\n")
    said = refusal("identity: {keys: keys.yaml}")
    assert "keys.yaml:2" in said and keys.bob not in said
