"""Two gateways of two workers each, on one real server."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.limits.calling import PATIENT, echo, outcomes
from tests.support.builders import call
from tests.support.gateway import run_gateway

POLICY = """
default: allow
rules:
  - {id: fifty, limit: [ping, pay], max: 50, per: hour}
  - {id: budget, limit: [refund, pay], max: 500, sum: amount, per: day}
"""


@pytest.fixture(scope="module")
def replicas(server, upstream_server):
    options = {"config": PATIENT, "args": ["--workers", 2], "env": {"TOOL_GATEWAY_STORE": server.url}}
    with (
        run_gateway(POLICY, upstream_server.url, **options) as first,
        run_gateway(POLICY, upstream_server.url, **options) as second,
    ):
        yield first, second


@pytest.fixture
def race(replicas, upstream, user):
    upstream.respond = echo

    def one(number, each):
        return outcomes(replicas[number % 2], user, each, stream=number % 3 == 0)[0]

    def run(calls):
        with ThreadPoolExecutor(40) as pool:
            return list(pool.map(one, range(len(calls)), calls))

    return run


def test_200_calls_against_a_limit_of_50(race, replicas):
    assert Counter(race([call("ping", {}) for _ in range(200)])) == {"allow": 50, "fifty": 150}
    for decision, expected in (("allow", 50), ("deny", 150)):
        counts = [each.metric("tool_gateway_tool_calls_total", tool="ping", decision=decision) for each in replicas]
        assert sum(counts) == expected


def test_a_budget_is_never_overspent(race):
    amounts = [1 + number * 7 % 23 for number in range(200)]
    found = race([call("refund", {"amount": amount}) for amount in amounts])
    left = 500 - sum(amount for amount, outcome in zip(amounts, found, strict=True) if outcome == "allow")
    assert set(found) == {"allow", "budget"}
    assert 0 <= left < min(amount for amount, outcome in zip(amounts, found, strict=True) if outcome == "budget")
    assert race([call("refund", {"amount": left + 1})]) == ["budget"]
    assert race([call("refund", {"amount": left})]) == ["allow"]


def test_a_call_that_one_limit_denies_spends_nothing_from_another(race):
    assert Counter(race([call("pay", {"amount": 25}) for _ in range(100)])) == {"allow": 20, "budget": 80}
    assert Counter(race([call("pay", {"amount": 0}) for _ in range(40)])) == {"allow": 30, "fifty": 10}


def test_racing_copies_of_one_call_spend_once(race):
    assert race([call("refund", {"amount": 300})] * 40) == ["allow"] * 40
    assert race([call("refund", {"amount": 200})]) == ["allow"]
