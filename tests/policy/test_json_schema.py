import json

import jsonschema_rs
import pytest

from gateway.policy.json_schema import policy_schema
from gateway.yamlfile import YamlFile
from tests.support.gateway import ROOT

PUBLISHED = (ROOT / "docs/policy.schema.json").read_text()
VALIDATOR = jsonschema_rs.validator_for(json.loads(PUBLISHED), offline=True)


def test_the_published_schema_is_in_step_with_the_models():
    assert policy_schema() + "\n" == PUBLISHED, "run: make schema"


@pytest.mark.parametrize("path", sorted(ROOT.glob("policies/*.yaml")), ids=lambda path: path.name)
def test_it_accepts_the_shipped_policies(path):
    assert [error.message for error in VALIDATOR.iter_errors(YamlFile(path).data)] == []


@pytest.mark.parametrize(
    ("rule", "valid"),
    [
        ({"id": 7, "allow": "t", "input": {"a": 1, "b": ["x"], "c": {"not": "x", "path": "/a"}}}, True),
        ({"id": "r", "allow": "t", "imput": {}}, False),
        ({"id": "r", "allow": "t", "deny": "t"}, False),
        ({"id": "r", "allow": []}, False),
        ({"id": "r", "allow": "t", "input": {"a": {"max": "1"}}}, False),
    ],
)
def test_it_knows_the_short_forms_and_catches_slips(rule, valid):
    assert VALIDATOR.is_valid({"rules": [rule]}) is valid
