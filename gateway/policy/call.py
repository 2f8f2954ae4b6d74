"""What rules can see of a call."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Call:
    tool: str
    input: dict[str, Any]
