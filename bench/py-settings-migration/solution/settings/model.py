from dataclasses import dataclass, field


class SettingsError(Exception):
    """The file cannot be understood."""


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    timeout_ms: int
    extra: dict[str, object] = field(default_factory=dict)
