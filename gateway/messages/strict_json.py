"""JSON that every reader reads the same way."""

import json
import re
from dataclasses import dataclass
from typing import Any

import jiter

Json = dict[str, Any]

MAX_DEPTH = 200
"""Also the parser's own limit."""

_SURROGATE = re.compile(rb"\\u[dD](?=[89a-fA-F])")


@dataclass(frozen=True, slots=True)
class Flaw:
    """Stands in place of a call's input that readers would not agree on."""

    cause: str


def loads(data: bytes, depth: int = MAX_DEPTH) -> Any:
    """Raises ValueError on invalid JSON, duplicate keys, NaN, and nesting beyond `depth`."""
    try:
        value = jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError:
        # JavaScript clients send lone surrogates, which jiter refuses. It can still vouch for all the rest.
        if not _SURROGATE.search(data):
            raise
        jiter.from_json(_SURROGATE.sub(rb"\\ue", data), allow_inf_nan=False, catch_duplicate_keys=True)
        value = json.loads(data)
    if depth < MAX_DEPTH and _deeper_than(depth, value):
        raise ValueError(f"values are nested more than {depth} deep")
    return value


def loads_reply(data: bytes, depth: int = MAX_DEPTH) -> Any:
    """Like `loads`, but ambiguity within a call's input spoils only that call: its input becomes a `Flaw`."""
    try:
        return loads(data, depth)
    except ValueError as error:
        try:
            value = json.loads(data.decode(), object_pairs_hook=_object, parse_constant=Flaw)
            _confine_flaws(value, depth)
        except (ValueError, RecursionError):
            raise error from None
        return value


def dumps(value: Any) -> bytes:
    # The error handler writes a lone surrogate as \udXXX, which is its JSON escape.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def objects(value: Any) -> list[Json]:
    """The objects in what ought to be a list of them. The API, not the gateway, answers for a request's shape."""
    return [item for item in value if type(item) is dict] if type(value) is list else []


def text_of(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _object(pairs: list[tuple[str, Any]]) -> Json | Flaw:
    value = dict(pairs)
    return value if len(value) == len(pairs) else Flaw("a duplicate key")


def _confine_flaws(value: Any, depth: int) -> None:
    if isinstance(value, Flaw) or depth < 0:
        raise ValueError(value.cause if isinstance(value, Flaw) else "too many levels")
    for key, item in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ()):
        try:
            _confine_flaws(item, depth - 1)
        except ValueError as error:
            if key != "input" or value.get("type") != "tool_use":
                raise
            value[key] = Flaw(f"the input has {error}")


def _deeper_than(depth: int, value: Any) -> bool:
    level = [value]
    for _ in range(depth + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    return bool(containers)
