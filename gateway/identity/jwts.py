"""JSON Web Tokens from an OIDC provider."""

import asyncio
import json
import logging
import time
from collections.abc import Mapping
from typing import Any

import httpx
import jwt

from gateway.config import JwtConfig
from gateway.identity.base import Caller, as_user, refusal
from gateway.telemetry.logs import log

# Never a shared-secret algorithm, with which a public key would be enough to sign.
_ALGORITHMS = frozenset(f"{family}S{bits}" for family in "RPE" for bits in (256, 384, 512)) | {"EdDSA"}
_REFRESH_SECONDS = 300
_REFETCH_SECONDS = 5
_FETCH_SECONDS = 5
_LARGEST_KEY_SET = 2**20
_PROBLEMS = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is for another audience",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.MissingRequiredClaimError: "lacks exp, iss or aud",
}


class Jwts:
    def __init__(self, config: JwtConfig) -> None:
        self._config = config
        self._keys: list[jwt.PyJWK] = []
        self._fetch: asyncio.Task[None] | None = None
        self._refresher: asyncio.Task[None] | None = None
        self._may_refetch_at = 0.0
        self._tls = httpx.create_ssl_context()

    def start(self) -> None:
        self._refresher = asyncio.create_task(self._refresh())

    async def close(self) -> None:
        for task in (self._refresher, self._fetch):
            if task:
                task.cancel()

    async def caller(self, token: str) -> Caller:
        claims, config = await self._verified(token), self._config
        if config.user_claim == "email" and claims.get("email_verified") in (False, "false"):
            raise refusal("the token's e-mail address is not verified")
        if (user_id := _claim(claims, config.user_claim)) is None:
            raise refusal(f"the token has no {config.user_claim} claim")
        groups = _claim(claims, config.groups_claim)
        names = [name for name in (groups if isinstance(groups, list) else [groups]) if isinstance(name, str)]
        return Caller(as_user(str(user_id) if type(user_id) is int else user_id, names, claims))

    async def _verified(self, token: str) -> dict[str, Any]:
        try:
            header = jwt.get_unverified_header(token)
        except jwt.PyJWTError:
            raise refusal("the token is not a JWT") from None
        if not isinstance(algorithm := header.get("alg"), str) or algorithm not in _ALGORITHMS:
            raise refusal("the token is not signed with a public-key algorithm")
        problem = "is signed with an unknown key"
        for key in await self._keys_named(header.get("kid")):
            try:
                options: Any = {"require": ["exp"], "verify_iat": False, "verify_sub": False}
                expected = self._config
                return jwt.decode(
                    token, key.key, [algorithm], options, issuer=expected.issuer, audience=expected.audience
                )
            except (jwt.PyJWTError, TypeError, ValueError, OverflowError) as error:
                problem = _PROBLEMS.get(type(error), "has a wrong signature or is malformed")
        raise refusal(f"the token {problem}")

    async def _keys_named(self, key_id: object) -> list[jwt.PyJWK]:
        """A token with a known key never waits. Others share one fetch, and seldom start one."""

        def named() -> list[jwt.PyJWK]:
            return [key for key in self._keys if key_id in (None, key.key_id)]

        if not named() and self._fetch and not self._fetch.done():
            await asyncio.shield(self._fetch)
        if not named() and time.monotonic() >= self._may_refetch_at:
            self._may_refetch_at = time.monotonic() + _REFETCH_SECONDS
            await asyncio.shield(self._fetching())
        elif not named() and self._fetch:
            await asyncio.shield(self._fetch)
        return named()

    async def _refresh(self) -> None:
        while True:
            await self._fetching()
            await asyncio.sleep(_REFRESH_SECONDS)

    def _fetching(self) -> asyncio.Task[None]:
        if not self._fetch or self._fetch.done():
            self._fetch = asyncio.create_task(self._load())
        return self._fetch

    async def _load(self) -> None:
        url, body = self._config.jwks_url, b""
        try:
            async with (
                asyncio.timeout(_FETCH_SECONDS),
                httpx.AsyncClient(verify=self._tls, trust_env=url.startswith("https:")) as client,
                client.stream("GET", url) as response,
            ):
                async for chunk in response.raise_for_status().aiter_bytes():
                    if len(body := body + chunk) > _LARGEST_KEY_SET:
                        raise ValueError("too large")
            listed = json.loads(body)["keys"]
            self._keys = [
                key for key in (jwt.PyJWKSet(listed).keys if listed != [] else []) if key.public_key_use != "enc"
            ]
        except Exception as error:  # Whatever is wrong with the provider, the keys that are known stay in use.
            log("the JWKS cannot be fetched", logging.WARNING, cause=type(error).__name__)


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """A claim by its name or, failing that, by a dotted path such as realm_access.roles."""
    if name in claims:
        return claims[name]
    outer, _, rest = name.partition(".")
    return _claim(claims[outer], rest) if isinstance(claims.get(outer), dict) else None
