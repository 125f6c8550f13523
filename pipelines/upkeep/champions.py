"""An operator's say over which version is champion."""

from typing import Any

from mlflow.entities.model_registry import ModelVersion

from models.errors import TocsinError
from pipelines.registry import CHAMPION, PINNED, REPLACED, Registry


def listed(registry: Registry, model: str | None = None) -> list[dict[str, Any]]:
    """Every version of one model, newest first, or each model's champion."""
    if model is not None:
        require_champion(registry, model)
    aliases = {each.name: each.aliases for each in registry.models()}
    return [
        {
            "model": version.name,
            "version": int(version.version),
            "role": next(
                (a for a in (PINNED, CHAMPION) if str(aliases[version.name].get(a)) == str(version.version)),
                "",
            ),
            "as_of": version.tags.get("as_of"),
            "why": version.description,
        }
        for version in (registry.versions(model) if model else registry.champions())
    ]


def require_champion(registry: Registry, model: str) -> ModelVersion:
    champions = {version.name: version for version in registry.champions()}
    if model not in champions:
        names = ", ".join(champions) or "none yet"
        raise TocsinError(f"No model '{model}' has a champion. Those that have: {names}.")
    return champions[model]


def pin(registry: Registry, model: str, number: int | None = None) -> ModelVersion:
    """Make a version champion, or keep the present one, until `unpin`."""
    with registry.home.lock("registry"):
        champion = require_champion(registry, model)
        wanted = str(champion.version if number is None else number)
        version = next((each for each in registry.versions(model) if str(each.version) == wanted), None)
        if version is None:
            raise TocsinError(f"{model} has no version {wanted}. `tocsin model list {model}` shows them.")
        if not registry.is_whole(version):
            raise TocsinError(f"The files of {model} version {wanted} are missing or damaged.")
        for alias in PINNED, CHAMPION:
            registry.client.set_registered_model_alias(model, alias, version.version)
    return version


def roll_back(registry: Registry, model: str) -> ModelVersion:
    """Pin the version that the champion replaced."""
    champion = require_champion(registry, model)
    if REPLACED not in champion.tags:
        raise TocsinError(
            f"No champion before version {champion.version} is on record. Choose a version from "
            f"`tocsin model list {model}`, and run `tocsin model pin {model} VERSION`."
        )
    return pin(registry, model, int(champion.tags[REPLACED]))


def unpin(registry: Registry, model: str) -> None:
    require_champion(registry, model)
    if not registry.pinned(model):
        raise TocsinError(f"{model} is not pinned.")
    registry.client.delete_registered_model_alias(model, PINNED)
