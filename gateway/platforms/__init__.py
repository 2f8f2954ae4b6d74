"""Where Claude is served. A **platform** has its routes, its stream framing and the shape of its errors.

A **route** says how the gateway treats a request. A route that is not listed is refused.
"""

from gateway.platforms.anthropic import Anthropic
from gateway.platforms.base import Platform, Route, Treatment

__all__ = ["Anthropic", "Platform", "Route", "Treatment"]
