"""A delegate key belongs to a backend, which names its end user in each request."""

import pytest

from tests.identity.callers import OWN, POLICY, ask, assert_unauthenticated, known_as, naming
from tests.support.builders import request
from tests.support.upstream import Raw


@pytest.fixture
def gateway(serve, keys):
    return serve(POLICY, {"identity": {"keys": keys.file}})


@pytest.mark.parametrize("user", ["alice", "bob"])
def test_the_named_user_has_the_groups_of_no_key(gateway, upstream, keys, user):
    assert known_as(ask(gateway, {OWN: keys.backend}, **naming(user))) == [user]
    assert upstream.requests[0].json["metadata"] == {"user_id": user}


@pytest.mark.parametrize(
    "body",
    [{}, {"metadata": {}}, {"metadata": "bob"}, *map(naming, [None, "", 7, ["bob"], "anonymous", "a\nb", "x" * 513])],
    ids=lambda body: repr(body)[:40],
)
def test_a_message_must_name_a_user(gateway, upstream, keys, body):
    assert_unauthenticated(ask(gateway, {OWN: keys.backend}, **body))
    assert upstream.requests == []


def test_admitting_anonymous_callers_does_not_excuse_a_delegate(serve, keys):
    gateway = serve(POLICY, {"identity": {"keys": keys.file, "anonymous": True}})
    assert_unauthenticated(ask(gateway, {OWN: keys.backend}))


def test_routes_that_have_no_metadata_are_open_to_it(gateway, upstream, keys):
    upstream.script(Raw(b'{"data": []}'), Raw(b'{"input_tokens": 3}'))
    headers = {OWN: keys.backend}

    assert gateway.http.get("/v1/models", headers=headers).json() == {"data": []}
    assert gateway.post(request(), "/v1/messages/count_tokens", headers).json() == {"input_tokens": 3}


def test_an_ordinary_key_cannot_name_another_user(gateway, keys):
    assert known_as(ask(gateway, {OWN: keys.bob}, **naming("alice"))) == ["bob"]
