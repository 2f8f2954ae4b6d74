"""Key or JWT, then header, then metadata: the first that is present decides, even if it is bad."""

import pytest

from tests.identity.callers import (
    DISTANT_PROXY,
    FRONT_PROXY,
    OWN,
    POLICY,
    UNKNOWN_KEY,
    ask,
    assert_unauthenticated,
    known_as,
    naming,
)


@pytest.fixture
def sources(keys, provider):
    return {"keys": keys.file, "jwt": provider.config, "header": FRONT_PROXY, "metadata": True, "anonymous": True}


@pytest.fixture
def gateway(serve, sources):
    return serve(POLICY, {"identity": sources})


def test_a_key_or_token_comes_first_and_borrows_no_groups(gateway, keys, provider):
    for credential in (keys.bob, provider.token(sub="bob")):
        headers = {OWN: credential, "x-user-id": "alice", "x-user-groups": "admins"}
        assert known_as(ask(gateway, headers, **naming("alice"))) == ["bob"]


def test_a_delegate_names_its_user_in_metadata_and_not_in_the_header(gateway, keys):
    assert known_as(ask(gateway, {OWN: keys.backend, "x-user-id": "alice"}, **naming("bob"))) == ["bob"]


def test_the_header_comes_before_metadata(gateway):
    assert known_as(ask(gateway, {"x-user-id": "bob"}, **naming("alice"))) == ["bob"]


def test_metadata_comes_before_anonymity(gateway):
    assert known_as(ask(gateway, {"x-user-groups": "admins"}, **naming("alice"))) == ["alice"]
    assert known_as(ask(gateway, {"x-user-groups": "admins"})) == ["anonymous"]


def test_a_bad_key_or_token_does_not_fall_through(gateway, upstream, provider):
    for credential in (UNKNOWN_KEY, provider.token(exp=1), "neither"):
        assert_unauthenticated(ask(gateway, {OWN: credential, "x-user-id": "alice"}, **naming("alice")))
    assert upstream.requests == []


def test_a_bad_header_does_not_fall_through(gateway):
    assert_unauthenticated(ask(gateway, {"x-user-id": ""}, **naming("alice")))


def test_an_untrusted_header_does_not_fall_through(serve, sources):
    gateway = serve(POLICY, {"identity": sources | {"header": DISTANT_PROXY}})

    assert_unauthenticated(ask(gateway, {"x-user-id": "alice"}, **naming("alice")))
    assert known_as(ask(gateway, **naming("alice"))) == ["alice"]
