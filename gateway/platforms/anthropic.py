"""Anthropic's own API."""

from gateway.platforms.base import ID, Platform, Route, Treatment


class Anthropic(Platform):
    default_url = "https://api.anthropic.com"
    routes = (
        Route("messages", Treatment.CHECK, "POST /v1/messages"),
        Route("count_tokens", Treatment.RESTORE, "POST /v1/messages/count_tokens"),
        Route("batches", Treatment.CREATE_BATCH, "POST /v1/messages/batches", shared=True),
        Route("batches", Treatment.BATCH, f"(GET|DELETE) /v1/messages/batches(/{ID})?", shared=True),
        Route("batches", Treatment.BATCH, f"POST /v1/messages/batches/{ID}/cancel", shared=True),
        Route("batch_results", Treatment.RESULTS, f"GET /v1/messages/batches/{ID}/results", shared=True),
        Route("models", Treatment.PASS, f"GET /v1/models(/{ID})?"),
        Route("files", Treatment.PASS, f"(GET|POST|DELETE) /v1/files(/{ID}(/content)?)?", shared=True),
        Route(
            "skills",
            Treatment.PASS,
            f"(GET|POST|DELETE) /v1/skills(/{ID}(/versions(/{ID}(/content)?)?)?)?",
            shared=True,
        ),
    )
