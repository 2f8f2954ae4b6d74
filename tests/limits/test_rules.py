"""`limit` rules through the running gateway: the same tests for memory and for a real server."""

import pytest

from tests.limits.calling import PATIENT, echo, entries, outcomes, send
from tests.support.builders import call
from tests.support.gateway import run_gateway
from tests.support.policies import load_error
from tests.support.wire import error_of, json_and_stream, message_of

POLICY = """
default: allow
groups: {finance: "*@finance.example.com"}
rules:
  - {id: two, limit: [ping, pong], max: 2, per: hour, unless: {groups: finance}, message: Wait a while.}
  - {id: no-bad, deny: ping, input: {bad: true}}
  - {id: odd, flag: ping, input: {odd: true}}
  - {id: budget, limit: [refund, pay], max: 100, sum: amount, per: day}
  - {id: payments, limit: pay, max: 2, per: hour}
  - {id: cents, limit: tip, max: 0.3, sum: amount, per: day}
  - {id: basket, limit: order, max: 10, sum: items.price, per: day}
  - {id: each-recipient, limit: mail, max: 1, by: to|cc, per: day}
  - {id: each-account, limit: move, max: 10, sum: amount, by: account, per: day}
  - {id: shared, limit: deploy, max: 2, per: day, scope: everyone}
  - {id: guests, limit: visit, max: 1, per: day}
  - {id: large, limit: buy, max: 1, per: day, input: {amount: {min: 100}}}
  - {id: closed, limit: never, max: 0, per: minute}
  - {id: largest, limit: wire, max: 9000000000, sum: amount, per: day}
"""


@pytest.fixture(params=["memory", "server"])
def config(request):
    return PATIENT | ({"store": request.getfixturevalue("server").url} if request.param == "server" else {})


@pytest.fixture
def gateway(serve, upstream, config):
    upstream.respond = echo
    return serve(POLICY, config)


def amounts(tool, *values):
    return [call(tool, {"amount": value}) for value in values]


def pings(count):
    return [call("ping", {}) for _ in range(count)]


@json_and_stream
def test_calls_are_counted_across_replies_and_tools(gateway, user, stream):
    found = [outcomes(gateway, user, call(tool, {}), stream=stream) for tool in ("ping", "pong", "ping", "other")]
    assert found == [["allow"], ["allow"], ["two"], ["allow"]]


def test_a_denial_names_the_limit(gateway, user):
    before = gateway.metric("tool_gateway_tool_calls_total", decision="deny", rule="two")
    *_, counted, summed = entries(gateway, user, *pings(3), *amounts("refund", 101))
    assert counted["reasons"] == ["the limit of 2 calls per hour is used up", "Wait a while."]
    assert summed["reasons"] == ["amount: the call would go over the limit of 100 per day"]
    assert gateway.metric("tool_gateway_tool_calls_total", decision="deny", rule="two") == before + 1


def test_each_user_has_their_own_counter(gateway, user):
    for each in (user, f"{user}-2"):
        assert outcomes(gateway, each, *pings(3)) == ["allow", "allow", "two"]


def test_everyone_can_share_a_counter(gateway):
    found = [outcomes(gateway, each, call("deploy", {})) for each in ("alice", None, "bob")]
    assert found == [["allow"], ["allow"], ["shared"]]


def test_anonymous_callers_share_a_counter(gateway, user):
    found = [outcomes(gateway, each, call("visit", {})) for each in (None, None, user)]
    assert found == [["allow"], ["guests"], ["allow"]]


def test_unless_exempts(gateway):
    assert outcomes(gateway, "carol@finance.example.com", *pings(3)) == ["allow"] * 3


def test_a_limit_counts_on_yes_and_maybe(gateway, user):
    assert outcomes(gateway, user, *amounts("buy", 5, "lots", 100, 5)) == ["allow", "allow", "large", "allow"]


def test_a_limit_of_zero_admits_nothing(gateway, user):
    assert outcomes(gateway, user, call("never", {})) == ["closed"]


@json_and_stream
def test_calls_spend_in_the_order_of_the_reply(gateway, user, stream):
    found = outcomes(gateway, user, *amounts("refund", 60, 50, 40, 1, 0), stream=stream)
    assert found == ["allow", "budget", "allow", "budget", "allow"]


def test_decimals_add_up_exactly(gateway, user):
    assert outcomes(gateway, user, *amounts("tip", 0.1, 0.2, 0.000001)) == ["allow", "allow", "cents"]


def test_less_than_a_millionth_counts_as_one(gateway, user):
    assert outcomes(gateway, user, *amounts("tip", 0.299999, 1e-300, 1e-300)) == ["allow", "allow", "cents"]


def test_the_largest_limit_is_exact(gateway, user):
    found = outcomes(gateway, user, *amounts("wire", 1e308, 10**40, 8_999_999_999, 0.999999, 0.000001, 0.000001))
    assert found == ["largest", "largest", "allow", "allow", "allow", "largest"]


def test_a_sum_adds_up_a_list(gateway, user):
    baskets = [[{"price": 4}, {"price": 4}], [{"price": 2}, {"price": 1}], [{"price": 1}, {}], [{"price": 2}]]
    found = outcomes(gateway, user, *(call("order", {"items": items}) for items in baskets))
    assert found == ["allow", "basket", "basket", "allow"]


@pytest.mark.parametrize(
    "tool_input",
    [{}, *({"amount": value} for value in (None, [], -1, -1e-9, "5", True, {"value": 5}, [5, -5]))],
    ids=str,
)
def test_an_amount_that_cannot_be_counted_denies_and_spends_nothing(gateway, user, tool_input):
    (entry,) = entries(gateway, user, call("pay", tool_input))
    assert (entry["decision"], entry["rules"]) == ("deny", ["budget"])
    assert entry["reasons"][0].startswith("amount: ") and "cannot be counted" in entry["reasons"][0]
    assert outcomes(gateway, user, *amounts("pay", 100, 0.5, 0)) == ["allow", "budget", "allow"]


def test_by_counts_each_value_apart(gateway, user):
    moves = [call("move", {"account": account, "amount": 6}) for account in ("a", "b", "a")]
    assert outcomes(gateway, user, *moves) == ["allow", "allow", "each-account"]
    assert outcomes(gateway, f"{user}-2", moves[2]) == ["allow"]


@pytest.mark.parametrize(("first", "second"), [("a@b.test", " A@B.test "), (7, 7.0), (7, "7"), (None, [])], ids=str)
def test_spellings_of_one_value_share_a_counter(gateway, user, first, second):
    found = outcomes(gateway, user, call("mail", {"to": first}), call("mail", {"to": second}))
    assert found == ["allow", "each-recipient"]


def test_by_takes_from_every_value_or_from_none(gateway, user):
    mails = [{"to": ["a", "a"], "cc": "b"}, {"to": ["c", "b"]}, {"to": "c"}, {"cc": "a"}]
    found = outcomes(gateway, user, *(call("mail", each) for each in mails))
    assert found == ["allow", "each-recipient", "allow", "each-recipient"]


def test_by_takes_a_hundred_values_at_most(gateway, user):
    too_many, enough = entries(gateway, user, *(call("mail", {"to": list(range(count))}) for count in (101, 100)))
    assert "more than 100 values" in too_many["reasons"][0]
    assert (too_many["decision"], enough["decision"]) == ("deny", "allow")


def test_a_call_id_spends_once(gateway, user):
    first, second, third = pings(3)
    found = [outcomes(gateway, user, each) for each in (first, first, second, third, first, third)]
    assert found == [["allow"], ["allow"], ["allow"], ["two"], ["allow"], ["two"]]


def test_an_id_that_comes_back_with_other_input_is_another_call(gateway, user):
    found = [outcomes(gateway, user, call("refund", {"amount": 60, "order": n}, id="toolu_same")) for n in (1, 2)]
    assert found == [["allow"], ["budget"]]


def test_a_denied_call_spends_nothing_and_a_flagged_one_spends(gateway, user):
    found = outcomes(gateway, user, call("ping", {"bad": True}), call("ping", {"odd": True}), *pings(2))
    assert found == ["no-bad", "flag", "allow", "two"]


def test_a_call_that_one_limit_denies_spends_nothing_from_another(gateway, user):
    found = outcomes(gateway, user, *amounts("pay", 101, 10, 10, 80, 81), *amounts("refund", 80))
    assert found == ["budget", "allow", "allow", "payments", "budget+payments", "allow"]


@json_and_stream
@pytest.mark.parametrize(
    "denied", [call("ping", {"bad": True}), call("never", {}), call("refund", {})], ids=["rule", "limit", "no-amount"]
)
def test_a_reply_that_becomes_an_error_spends_nothing(gateway, user, denied, stream):
    response = send(gateway, user, *pings(1), denied, *pings(1), on_deny="error", stream=stream)
    assert error_of(response)[1] == "permission_error"
    assert outcomes(gateway, user, *pings(2), on_deny="error") == ["allow", "allow"]
    assert outcomes(gateway, user, *pings(1)) == ["two"]


def test_shadow_mode_counts_apart_and_changes_nothing(gateway, upstream, config, user):
    calls = pings(3)
    with run_gateway(f"mode: shadow{POLICY}", upstream.url, config=config) as shadow:
        message = message_of(send(shadow, user, *calls))
        assert message["content"] == calls and "tool_gateway" not in message
        assert shadow.metric("tool_gateway_tool_calls_total", decision="deny", rule="two", mode="shadow") == 1
    assert outcomes(gateway, user, *pings(3)) == ["allow", "allow", "two"]


def test_a_limit_grants_nothing(serve, upstream, user):
    upstream.respond = echo
    gateway = serve("rules: {id: two, limit: ping, max: 2, per: hour}", PATIENT)
    assert outcomes(gateway, user, *pings(1)) == ["default"]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("limit: t, max: 1", '"max" and "per"'),
        ("limit: t, per: day", '"max" and "per"'),
        ("limit: t, max: 1, per: week", "minute"),
        ("limit: t, max: -1, per: day", "from 0"),
        ("limit: t, max: 1.5, per: day", "whole"),
        ("limit: t, max: 9000000001, sum: n, per: day", "9,000,000,000"),
        ("limit: t, max: 1, per: day, sum: 'a[0]'", "not a field"),
        ("limit: t, max: 1, per: day, scope: team", "everyone"),
        ("limit: server.web_search, max: 1, per: day", "server."),
        ("limit: mcp.files, max: 1, per: day", "mcp."),
        ("allow: t, max: 1", "belongs on a limit rule"),
    ],
)
def test_a_bad_limit_does_not_load(rule, cause):
    assert cause in load_error(f"rules: {{id: r, {rule}}}")
