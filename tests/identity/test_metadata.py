"""Callers with no credential: named by metadata.user_id, or anonymous."""

import pytest

from tests.identity.callers import POLICY, ask, assert_unauthenticated, known_as, naming

METADATA = {"identity": {"metadata": True}}
OR_ANONYMOUS = {"identity": {"metadata": True, "anonymous": True}}


def test_metadata_names_the_user_and_gives_no_groups(serve):
    response = ask(serve(POLICY, METADATA), metadata={"user_id": "alice", "groups": ["admins"]})
    assert known_as(response) == ["alice"]


@pytest.mark.parametrize("body", [{}, {"metadata": None}, naming(None)], ids=str)
def test_naming_nobody_is_refused_unless_anonymous_callers_are_admitted(serve, upstream, body):
    assert_unauthenticated(ask(serve(POLICY, METADATA), **body))
    assert upstream.requests == []
    assert known_as(ask(serve(POLICY, OR_ANONYMOUS), **body)) == ["anonymous"]


@pytest.mark.parametrize("user_id", ["", 7, "anonymous"], ids=repr)
def test_a_bad_id_is_never_taken_for_anonymous(serve, user_id):
    assert_unauthenticated(ask(serve(POLICY, OR_ANONYMOUS), **naming(user_id)))


@pytest.mark.parametrize("config", [None, {"identity": {"anonymous": True}}], ids=["no-identity", "anonymous"])
def test_no_claim_is_believed_unless_its_source_is_configured(serve, config):
    assert known_as(ask(serve(POLICY, config), {"x-user-id": "alice"}, **naming("alice"))) == ["anonymous"]
