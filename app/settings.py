"""Every setting. Each is read from the environment as `PARLOUR_` and its name."""

from ipaddress import ip_address, ip_network
from typing import Annotated, Literal

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

MIB = 1024 * 1024


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PARLOUR_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    database_url: str = "sqlite:///parlour.db"
    """`sqlite:///PATH` or `postgresql://USER:PASSWORD@HOST/NAME`."""
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    access: Literal["open", "keys"] | None = None
    """Who may create sessions, packs and matches. By default `open` on loopback, and `keys` elsewhere."""
    public_url: str | None = Field(default=None, pattern=r"^https?://[^\s?#]+$")
    """The address that users reach the service at, for links. By default, that of each request."""
    cors_origins: str = "*"
    """The origins whose pages may call the API, separated by commas."""
    trusted_proxies: str = ""
    """The addresses or networks, separated by commas, whose `X-Forwarded-For` and `-Proto` are believed."""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """`info` logs refused requests, and `debug` every request."""
    metrics_token: SecretStr | None = None
    """The only token that reads `/metrics`. Without it, any key does, and in open access anyone."""
    shutdown_delay_seconds: float = Field(default=0, ge=0, le=600)
    """How long to go on serving after SIGTERM, with `/readyz` failing, so that a balancer can turn away first."""
    retention_days: Annotated[float, Field(gt=0, le=36_500)] | Literal["forever"] = 90
    """How long a session is kept after its end."""
    lesson_retention_days: Annotated[float, Field(gt=0, le=36_500)] | Literal["forever"] | None = None
    """How long a lesson and its gradebook are kept once unchanged. By default 400, or as sessions if longer."""

    rate_limits: Literal["on", "off"] = "on"
    token_requests_per_minute: int = Field(default=12_000, ge=1)
    address_requests_per_minute: int = Field(default=12_000, ge=1)
    wrong_codes_per_hour: int = Field(default=600, ge=1)
    max_streams_per_token: int = Field(default=32, ge=1)
    max_connections: int = Field(default=20_000, ge=1)
    client_timeout_seconds: float = Field(default=30, gt=0, le=3600)
    max_json_bytes: int = Field(default=MIB, ge=1024)
    max_upload_bytes: int = Field(default=10 * MIB, ge=1024)
    max_json_depth: int = Field(default=32, ge=8, le=200)
    max_moves_per_session: int = Field(default=50_000, ge=1)
    max_queued_moves: int = Field(default=10_000, ge=1)
    cached_sessions: int = Field(default=5000, ge=1)
    cache_megabytes: int = Field(default=256, ge=16)
    """The memory for cached sessions and their content, half for each, in each process."""
    idle_hours: float = Field(default=24, gt=0)
    """A session without `closes_at` is aborted after this long with no move."""
    allow_private_targets: bool = False
    """Let webhooks and LTI platforms be at private or loopback addresses, as on a school's own network."""
    max_match_games: int = Field(default=10_000, ge=1)
    max_open_sessions_per_key: int = Field(default=50_000, ge=1)
    max_running_matches_per_key: int = Field(default=32, ge=1)
    max_stored_megabytes_per_key: int = Field(default=20_000, ge=1)

    @field_validator("port", mode="before")
    @classmethod
    def _ignore_service_link(cls, port: object) -> object:
        """Use the default in place of `tcp://ADDRESS:PORT`, which Kubernetes sets for a Service named `parlour`."""
        return cls.model_fields["port"].default if str(port).startswith("tcp://") else port

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, listed: str) -> str:
        return ",".join(str(ip_network(each.strip(), strict=False)) for each in listed.split(",") if each.strip())

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()

    @property
    def lesson_days(self) -> float | Literal["forever"]:
        default = self.retention_days if self.retention_days == "forever" else max(400, self.retention_days)
        return self.lesson_retention_days or default

    @property
    def needs_key(self) -> bool:
        return self.access == "keys" if self.access else not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
