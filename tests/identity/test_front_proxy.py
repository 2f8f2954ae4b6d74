"""Identity headers are believed from a trusted socket peer, and from nobody else."""

import pytest

from tests.identity.callers import DISTANT_PROXY, FRONT_PROXY, POLICY, ask, assert_unauthenticated, known_as
from tests.support.builders import request
from tests.support.wire import connect, read_answer


@pytest.fixture
def gateway(serve):
    return serve(POLICY, {"identity": {"header": FRONT_PROXY}})


@pytest.mark.parametrize(
    ("groups", "expected"),
    [(None, []), ("", []), ("finance", ["finance"]), ("finance, admins,,other", ["finance", "admins"])],
)
def test_the_headers_give_the_user_and_groups_and_stop_here(gateway, upstream, groups, expected):
    assert known_as(ask(gateway, {"x-user-id": "bob", "x-user-groups": groups})) == ["bob", *expected]
    assert not any(name in upstream.requests[0].headers for name in ("x-user-id", "x-user-groups"))


@pytest.mark.parametrize("user", [None, "", "anonymous", b"\xff", "x" * 513], ids=lambda user: repr(user)[:12])
def test_a_missing_or_bad_user_is_refused(gateway, upstream, user):
    assert_unauthenticated(ask(gateway, {"x-user-id": user, "x-user-groups": "admins"}))
    assert upstream.requests == []


@pytest.mark.parametrize("repeated", [("x-user-id", "alice"), ("x-user-groups", "admins")])
def test_a_repeated_header_is_refused(gateway, repeated):
    headers = [repeated, ("x-user-id", "bob"), ("x-user-groups", "finance")]
    assert_unauthenticated(gateway.http.post("/v1/messages", json=request(), headers=headers))


def test_a_trailer_is_no_header(gateway):
    with connect(gateway) as client:
        head = b"POST /v1/messages HTTP/1.1\r\nhost: g\r\ntransfer-encoding: chunked\r\n\r\n"
        client.sendall(head + b"2\r\n{}\r\n0\r\nx-user-id: alice\r\n\r\n")
        assert read_answer(client)[0] == 401


@pytest.mark.parametrize(
    "claim", [{}, {"x-forwarded-for": "10.0.0.1"}, {"x-real-ip": "10.0.0.1"}, {"forwarded": "for=10.0.0.1"}], ids=str
)
def test_an_untrusted_peer_is_refused_whatever_address_it_claims(serve, upstream, claim):
    gateway = serve(POLICY, {"identity": {"header": DISTANT_PROXY}})

    assert_unauthenticated(ask(gateway, {"x-user-id": "alice", **claim}))
    assert upstream.requests == []


def test_a_trusted_peer_may_forward_for_any_address(gateway):
    assert known_as(ask(gateway, {"x-user-id": "alice", "x-forwarded-for": "203.0.113.7"})) == ["alice"]
