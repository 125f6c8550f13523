"""`[bulletin]` and `[alerts]` in tocsin.toml."""

from pydantic import Field, SecretStr, field_validator

from pipelines.sources.base import Section


class BulletinOptions(Section):
    title: str = "Epidemic intelligence bulletin"
    farm_details: bool = False


class AlertOptions(Section):
    notify: tuple[SecretStr, ...] = ()
    season_chance: float = Field(default=0.6, gt=0, le=1)
    farm_risk: float = Field(default=0.2, gt=0, le=1)
    late_after_days: int = Field(default=8, ge=1)

    @field_validator("notify")
    @classmethod
    def names_services(cls, addresses: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        for number, address in enumerate(addresses, 1):
            if "://" not in address.get_secret_value():
                raise ValueError(
                    f"number {number} is not an address such as mailtos://, slack:// or jsons://"
                )
        return addresses
