"""Anthropic's own API."""

from gateway.platforms.base import Platform
from gateway.platforms.routes import FIRST_PARTY


class Anthropic(Platform):
    routes = FIRST_PARTY

    def default_url(self, path: str) -> str:
        return "https://api.anthropic.com"
