"""Anthropic's own API."""

from gateway.platforms.base import ID, Platform, Route, Treatment


class Anthropic(Platform):
    default_url = "https://api.anthropic.com"
    routes = (
        Route("messages", Treatment.CHECK, "POST /v1/messages"),
        Route("count_tokens", Treatment.RESTORE, "POST /v1/messages/count_tokens"),
        Route("models", Treatment.PASS, f"GET /v1/models(/{ID})?"),
        Route("files", Treatment.PASS, f"(GET|POST|DELETE) /v1/files(/{ID}(/content)?)?", shared=True),
        Route(
            "skills",
            Treatment.PASS,
            f"(GET|POST|DELETE) /v1/skills(/{ID}(/versions(/{ID}(/content)?)?)?)?",
            shared=True,
        ),
    )
