"""A gateway key names a user and groups, and a running gateway follows the keys file."""

from pathlib import Path

import pytest

from tests.identity.callers import OWN, POLICY, UNKNOWN_KEY, add_key, ask, assert_unauthenticated, known_as
from tests.support.gateway import API_KEY, cli, run_gateway
from tests.support.wire import json_and_stream


@pytest.fixture
def gateway(serve, keys):
    return serve(POLICY, {"identity": {"keys": keys.file}})


@pytest.fixture
def file(keys, tmp_path):
    copy = tmp_path / "keys.yaml"
    copy.write_text(Path(keys.file).read_text())
    return copy


@pytest.fixture
def following(upstream, file):
    with run_gateway(POLICY, upstream.url, config={"identity": {"keys": str(file)}}) as gateway:
        yield gateway


@json_and_stream
def test_a_key_gives_its_user_and_groups(gateway, keys, stream):
    assert known_as(ask(gateway, {OWN: keys.alice}, stream=stream)) == ["alice", "finance", "admins"]
    assert known_as(ask(gateway, {OWN: keys.bob}, stream=stream)) == ["bob"]


def test_the_clients_api_key_goes_upstream_and_its_gateway_key_does_not(gateway, upstream, keys):
    ask(gateway, {OWN: keys.bob})

    (sent,) = upstream.requests
    assert sent.headers["x-api-key"] == API_KEY
    assert OWN not in sent.headers


@pytest.mark.parametrize(
    "spoil",
    [lambda key: None, lambda key: "", lambda key: UNKNOWN_KEY, lambda key: key[:-1], lambda key: key[4:], str.upper],
    ids=["missing", "empty", "unknown", "cut-short", "no-prefix", "other-case"],
)
def test_only_the_exact_key_is_accepted(gateway, upstream, keys, spoil):
    assert_unauthenticated(ask(gateway, {OWN: spoil(keys.bob)}))
    assert upstream.requests == []


@pytest.mark.parametrize("identified", [False, True], ids=["alone", "beside-the-right-header"])
@pytest.mark.parametrize(("header", "scheme"), [("x-api-key", ""), ("authorization", "Bearer ")])
def test_a_key_is_no_api_key_where_the_gateway_holds_none(gateway, upstream, keys, header, scheme, identified):
    assert_unauthenticated(ask(gateway, {header: scheme + keys.bob, OWN: keys.bob if identified else None}))
    assert upstream.requests == []


def test_adding_and_revoking_hold_from_the_next_request(following, file, keys):
    second = add_key(file, "bob", "--group", "finance")
    assert known_as(ask(following, {OWN: second})) == ["bob", "finance"]

    assert cli("keys", "revoke", "bob", "--file", file).returncode == 0
    assert_unauthenticated(ask(following, {OWN: second}))
    assert_unauthenticated(ask(following, {OWN: keys.bob}))
    assert known_as(ask(following, {OWN: keys.alice})) == ["alice", "finance", "admins"]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda file: file.write_text("keys: [")], ids=["deleted", "broken"])
def test_an_unusable_file_refuses_every_key_until_it_is_mended(following, file, keys, spoil):
    good = file.read_text()

    spoil(file)
    assert_unauthenticated(ask(following, {OWN: keys.bob}))
    assert str(file) in following.logs()

    file.write_text(good)
    assert known_as(ask(following, {OWN: keys.bob})) == ["bob"]
