import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.policies import answer, asker, load_error

OURS = asker({"input": {"f": {"email": "*@Example.com"}}})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("A@EXAMPLE.COM", "yes"),
        ('"Doe, J." <j@example.com>, b@example.com,', "yes"),
        ("José M. <j@example.com>", "yes"),
        ("a@example.com <a@example.com>", "yes"),
        ("a@example.com; b@example.com", "yes"),
        ("\u212a@example.com", "maybe"),
        ('"' * 8000, "maybe"),
        ('"a@example.com" <a@example.com>', "yes"),
        ("a@example.org", "no"),
        ("a@sub.example.com", "no"),
        ("a@example.com.example.org", "no"),
        ("a@example.com, b@example.org", "maybe"),
        ("a@example.com; b@example.org", "maybe"),
        ("a@example.com b@example.org", "maybe"),
        ('"b@example.org" <a@example.com>', "maybe"),
        ("a@example.com (b@example.org)", "maybe"),
        ("a@example.com\nBcc: b@example.org", "maybe"),
        ("b%example.org@example.com", "maybe"),
        ("=?utf-8?q?b=40example.org?=@example.com", "maybe"),
        ("a@ex\u0430mple.com", "maybe"),
        ("everyone", "maybe"),
        ("", "maybe"),
    ],
)
def test_addresses(value, expected):
    assert OURS({"f": value}) == expected


def test_a_tag_does_not_escape_a_deny():
    assert answer({"email": "ceo@example.com"}, "ceo+x@example.com") == "maybe"


@given(
    st.lists(st.sampled_from(["a@example.com", "b@example.org", *'<>"(),;:\\ []@.', "Name"]), max_size=8).map("".join)
)
def test_text_with_an_outside_address_is_never_yes(text):
    assert OURS({"f": text}) != "yes" or "@example.org" not in text


def test_a_pattern_with_no_at_sign_is_refused():
    assert "*@example.com" in load_error("rules: {id: r, allow: t, input: {f: {email: example.com}}}")
