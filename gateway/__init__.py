"""A reverse proxy for the Messages API that checks every tool call against a policy."""
