import pytest

from tests.support.policies import answer, asker


@pytest.mark.parametrize(
    ("condition", "value", "expected"),
    [
        (1, 1.0, "yes"),
        (1, 2, "no"),
        (1, "1", "maybe"),
        (1, True, "maybe"),
        (True, 1, "maybe"),
        (False, 0, "maybe"),
        (True, False, "no"),
        ("caf\u00e9", "cafe\u0301", "maybe"),
        ("prod", "PROD", "maybe"),
        ("prod", " prod\n", "maybe"),
        ("prod", "production", "no"),
        ("prod", {"name": "prod"}, "maybe"),
        (["a", 1], "a", "yes"),
        (["a", 1], "b", "maybe"),
        ({"equals": "a*"}, "a*", "yes"),
        ({"equals": {"a": [1]}}, {"a": [1.0]}, "yes"),
        ({"equals": {"a": 1}}, {"a": True}, "maybe"),
        ({"equals": {"a": 1}}, {"a": "1"}, "maybe"),
        ({"equals": {"a": "x"}}, {"a": " X"}, "maybe"),
        ({"equals": {"a": 1}}, {"a": 2}, "no"),
        ({"min": 0, "max": 100}, 0, "yes"),
        ({"min": 0, "max": 100}, -0.01, "no"),
        ({"max": 2**53}, 2**53 + 1, "no"),
        ({"max": 1.5}, 10**400, "no"),
        ({"max": 100}, True, "maybe"),
        ({"max_length": 2}, "né", "yes"),
        ({"max_length": 2}, "abc", "no"),
        ({"max_length": 2}, 5, "maybe"),
        ({"matches": "a.c"}, "a\nc", "yes"),
        ({"matches": "a.c"}, "aéc", "yes"),
        ({"matches": "a|ab"}, "ab", "yes"),
        ({"matches": "abc"}, "abc\n", "no"),
        ({"matches": ["x", "y"]}, "y", "yes"),
        ({"contains": "(?i)drop"}, "x\0 DROP y", "yes"),
        ({"contains": "(a+)+$"}, "a" * 100 + "!", "no"),
        ({"contains": "1"}, 1, "maybe"),
        ({"not": "a"}, "b", "yes"),
        ({"not": "a"}, "A", "maybe"),
        ({"not": {"not": "a"}}, "a", "yes"),
        ("a", ["a", ["a"]], "yes"),
        ("a", ["b", "c"], "no"),
        ("a", ["a", "b"], "maybe"),
        ({"not": "a"}, ["a", "b"], "maybe"),
        ({"not": "a"}, None, "no"),
        ({"not": "a"}, [], "no"),
        ({"equals": "a", "optional": True}, None, "yes"),
        ({"equals": "a", "optional": True}, "b", "no"),
        ({"present": True}, 0, "yes"),
        ({"present": True}, None, "no"),
        ({"present": False}, [], "yes"),
        ({"present": False}, "", "no"),
    ],
)
def test_a_value(condition, value, expected):
    assert answer(condition, value) == expected


@pytest.mark.parametrize(
    ("field", "tool_input", "expected"),
    [
        ("a.b", {"a": {"b": "x"}}, "yes"),
        ("a.b", {"a": [{"b": "x"}, {"b": ["x"]}]}, "yes"),
        ("a.b", {"a": [{"b": "x"}, {}]}, "maybe"),
        ("a.b", {"a": '{"b": "y"}'}, "maybe"),
        ("a.b", {"a": {}}, "no"),
        ("a|b", {"b": "x"}, "yes"),
        ("a|b", {"a": "x", "b": []}, "yes"),
        ("a|b", {"a": "x", "b": "y"}, "maybe"),
        ("a|b", {}, "no"),
        ("**", {"a": [{"b": "x"}], "n": 1}, "yes"),
        ("**", {"a": [{"b": "x"}], "c": "y"}, "maybe"),
        ("**", {"n": 1}, "no"),
    ],
)
def test_a_field(field, tool_input, expected):
    assert asker({"input": {field: "x"}})(tool_input) == expected


@pytest.mark.parametrize(
    ("conditions", "tool_input", "expected"),
    [
        ({"input": {"a": 1, "b": 1}}, {"a": "1", "b": 2}, "no"),
        ({"input": {"a": 1, "b": 1}}, {"a": "1", "b": 1}, "maybe"),
        ({"only_fields": "a"}, {"a": 1}, "yes"),
        ({"only_fields": "a"}, {"a": 1, "b": None}, "no"),
        ({"schema": {"required": ["a"]}}, {"a": 1}, "yes"),
        ({"schema": {"required": ["a"]}}, {}, "no"),
        ({"schema": {"properties": {"a": {"pattern": "^(?!x)"}}}}, {"a": "x"}, "no"),
        ({"schema": {"properties": {"a": {"pattern": r"^(a|aa)+\1(?=b)"}}}}, {"a": "a" * 60}, "maybe"),
        ({"unless": {"input": {"a": 1}}}, {"a": 1}, "no"),
        ({"unless": {"input": {"a": 1}}}, {}, "yes"),
        ({"unless": {"input": {"a": 1}}}, {"a": "1"}, "maybe"),
    ],
)
def test_a_whole_input(conditions, tool_input, expected):
    assert asker(conditions)(tool_input) == expected
