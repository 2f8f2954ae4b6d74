"""JSON Schema, for rules and for a tool's own `input_schema`. No `$ref` is ever fetched."""

from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import jiter
import jsonschema_rs

from gateway.policy.wording import quote, shorten

_MOST_PROBLEMS = 10
_LARGEST_CACHED = 64 * 1024
_VALUE = "\0"


class Schema:
    def __init__(self, schema: Any) -> None:
        """Raises ValueError if the schema cannot be compiled."""
        try:
            self._validator = _validator(schema, jsonschema_rs.RegexOptions())
        except ValueError:
            # Real schemas use lookaround, which the linear engine lacks.
            self._validator = _validator(schema, jsonschema_rs.FancyRegexOptions(backtrack_limit=100_000))

    def problems(self, instance: Any) -> list[str]:
        if self._validator.is_valid(instance):
            return []
        errors = islice(self._validator.iter_errors(instance), _MOST_PROBLEMS)
        return [_describe(error) for error in errors] or ["the input does not fit the schema"]

    def gave_up_on(self, instance: Any) -> bool:
        """Whether a pattern ran out of steps, so that the instance is neither valid nor invalid."""
        errors = self._validator.iter_errors(instance)
        return any(isinstance(error.kind, jsonschema_rs.ValidationErrorKind.BacktrackLimitExceeded) for error in errors)


def tool_schema(schema: Any) -> Schema | None:
    """A client's schema, or None if it cannot be compiled. Clients send the same few again and again."""
    with suppress(ValueError):
        source = jiter.to_json(schema)
        return _cached(source) if len(source) <= _LARGEST_CACHED else Schema(schema)
    return None


@lru_cache(maxsize=512)
def _cached(source: bytes) -> Schema:
    return Schema(jiter.from_json(source))


def _validator(schema: Any, patterns: Any) -> jsonschema_rs.Validator:
    try:
        return jsonschema_rs.validator_for(schema, offline=True, pattern_options=patterns, mask=_VALUE)
    except (jsonschema_rs.ValidationError, jsonschema_rs.ReferencingError) as error:
        raise ValueError(f"invalid JSON Schema: {error.message.replace(_VALUE, 'a value')}") from None


def _describe(error: jsonschema_rs.ValidationError) -> str:
    path = [str(step) for step in error.instance_path]
    if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Required):
        return f"{shorten('.'.join([*path, str(error.kind.property)]))}: is required, and missing"
    message = shorten(error.message.replace(_VALUE, quote(error.instance)), 200)
    return f"{shorten('.'.join(path)) or 'input'}: {message}"
