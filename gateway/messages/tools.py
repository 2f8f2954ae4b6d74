"""The tools that a request offers."""

import re
from dataclasses import dataclass
from typing import Any

from gateway.messages.strict_json import Json, dumps, objects, text_of

_VERSION = re.compile(r"_\d{8}$")


@dataclass(frozen=True, slots=True)
class Tool:
    schema: Any = None


class Tools:
    def __init__(self) -> None:
        self._named: dict[str, Tool] = {}
        self._toolsets: dict[str, Tool] = {}

    def define(self, definition: Json) -> None:
        kind = _VERSION.sub("", text_of(definition.get("type")) or "custom")
        tool = Tool(definition.get("input_schema"))
        if kind.endswith("_toolset"):
            self._toolsets[kind.removesuffix("_toolset")] = tool
        elif name := text_of(definition.get("name")):
            self._named[name] = tool

    def read(self, request: Json) -> None:
        for definition in objects(request.get("tools")):
            self.define(definition)

    def size(self) -> int:
        """Roughly the bytes that these take as JSON."""
        return len(dumps([[name, tool.schema] for name, tool in (self._named | self._toolsets).items()]))

    def find(self, name: str, toolset: str | None) -> Tool | None:
        return self._named.get(name) if toolset is None else self._toolsets.get(toolset)
