"""Credentials, and a way to see from outside whom the gateway takes a caller for."""

from tests.support.builders import call, reply, request
from tests.support.gateway import cli
from tests.support.wire import error_of, message_of, outline

OWN = "x-tool-gateway-key"
HELD_KEY = "made-up-key-that-the-gateway-holds"
HELD_ENV = {"UPSTREAM_KEY": HELD_KEY}
HOLDING = {"upstream": {"key_env": "UPSTREAM_KEY"}}
UNKNOWN_KEY = "tgk_" + "u" * 43
FRONT_PROXY = {"user": "x-user-id", "groups": "x-user-groups", "trust": "127.0.0.1"}
DISTANT_PROXY = FRONT_PROXY | {"trust": "10.0.0.0/8"}

POLICY = """
on_deny: notice
rules:
  - {id: alice, allow: alice, users: alice}
  - {id: bob, allow: bob, users: bob}
  - {id: backend, allow: backend, users: backend}
  - {id: anonymous, allow: anonymous, when: "!has(user.id)"}
  - {id: finance, allow: finance, groups: finance}
  - {id: admins, allow: admins, groups: admins}
  - {id: acme, allow: acme, when: "user.claims.tenant == 'acme'"}
"""
PROBES = ["alice", "bob", "backend", "anonymous", "finance", "admins", "acme"]


def add_key(file, user, *flags):
    done = cli("keys", "add", user, "--file", file, *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def naming(user_id):
    return {"metadata": {"user_id": user_id}}


def probe(_recorded):
    return reply(*(call(name, {}) for name in PROBES))


def ask(gateway, headers=None, **body):
    return gateway.post(request(*PROBES, **body), headers=headers)


def known_as(response):
    """The user, groups and claims for which POLICY let a call of the probe through."""
    return [name for name in outline(message_of(response)) if name in PROBES]


def assert_unauthenticated(response):
    assert error_of(response) == (401, "authentication_error")
