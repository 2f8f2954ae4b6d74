"""Who is calling. A new source is a file in this folder, and a line in `_sources`.

- A **source** finds a credential in a request's headers and vouches for it, or refuses it.
- A **caller** is whoever sent the request. A **user** is whom the policy sees: the caller, or someone it names.
"""

from collections.abc import Iterator

from gateway.config import IdentityConfig
from gateway.identity.base import Caller, Request, Source, refusal
from gateway.identity.front_proxy import FrontProxy
from gateway.identity.tokens import Tokens

__all__ = ["Caller", "Identity"]


def _sources(config: IdentityConfig, holds_credential: bool) -> Iterator[Source]:
    if config.keys or config.jwt:
        yield Tokens(config, holds_credential)
    if config.header:
        yield FrontProxy(config.header)


class Identity:
    def __init__(self, config: IdentityConfig | None, holds_credential: bool) -> None:
        self._config = config or IdentityConfig(anonymous=True)
        self._sources = list(_sources(self._config, holds_credential))
        self.headers = frozenset(name for source in self._sources for name in source.headers)
        """Those that are meant for the gateway alone."""

    async def identify(self, request: Request) -> Caller:
        """The first source that is present decides. Raises a 401 ApiError, and never reads the body."""
        for source in self._sources:
            if caller := await source.identify(request):
                return caller
        if self._config.metadata or self._config.anonymous:
            return Caller(None, names_users=self._config.metadata, may_be_anonymous=self._config.anonymous)
        raise refusal(f"the request does not say who is calling; {' or '.join(each.hint for each in self._sources)}")

    async def start(self) -> None:
        for source in self._sources:
            await source.start()

    async def close(self) -> None:
        for source in self._sources:
            await source.close()
