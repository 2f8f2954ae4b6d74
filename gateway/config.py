"""The config file, and the settings that flags and variables lay over it."""

import os
from pathlib import Path
from typing import Annotated, Literal

import httpx
from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, TypeAdapter, ValidationError

from gateway.errors import SetupError
from gateway.yamlfile import Model, Text, YamlFile

STARTER_POLICY = Path(__file__).with_name("starter.yaml")


def _check_url(url: str) -> str:
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        parts = httpx.URL()
    if parts.scheme not in ("http", "https") or not parts.raw_host or " " in url or not 0 < (parts.port or 1) < 65536:
        raise ValueError("should be an http or https URL, such as https://api.anthropic.com")
    if parts.query or parts.fragment or parts.userinfo:
        raise ValueError("should have no user name, query or fragment")
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_check_url)]
Size = Annotated[int, BeforeValidator(TypeAdapter(ByteSize).validate_python), Field(gt=0)]
Seconds = Annotated[float, Field(gt=0)]
Port = Annotated[int, Field(ge=0, le=65535)]


class UpstreamConfig(Model):
    url: BaseUrl | None = None


class Caps(Model):
    request_bytes: Size = 32 * 2**20
    held_bytes: Size = 16 * 2**20
    json_depth: Annotated[int, Field(ge=8, le=200)] = 200
    upstream_silence_seconds: Seconds = 600
    client_silence_seconds: Seconds = 60
    ping_seconds: Seconds = 10


class Config(Model):
    version: Literal[1] = 1
    policy: Text = str(STARTER_POLICY)
    host: Text = "127.0.0.1"
    port: Port = 8080
    upstream: UpstreamConfig = UpstreamConfig()
    caps: Caps = Caps()


_PATHS = ("policy",)


def load_config(path: Path | None, overrides: dict[str, object]) -> Config:
    """Read the file, if any. `overrides` maps a dotted setting to the value of its flag, or None if that is unset."""
    settings: dict[str, object] = {}
    if path:
        file = YamlFile(path)
        file.validate(Config)
        settings = file.data
        for name in _PATHS:
            section, key = _find(settings, name)
            if section.get(key, "-") != "-":
                section[key] = str(path.parent / os.path.expanduser(str(section[key])))
    for name, value in overrides.items():
        if value is not None:
            section, key = _find(settings, name, create=True)
            section[key] = value
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        setting = ".".join(map(str, first["loc"]))
        raise SetupError(f"{setting}: {first['msg'].removeprefix('Value error, ')}") from None


def _find(settings: dict[str, object], name: str, create: bool = False) -> tuple[dict[str, object], str]:
    outer, _, key = name.rpartition(".")
    if not outer:
        return settings, key
    section = settings.setdefault(outer, {}) if create else settings.get(outer, {})
    assert isinstance(section, dict)
    return section, key
