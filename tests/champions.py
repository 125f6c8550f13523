"""Three runs of each product that retrains weekly, for tests of what holds for every champion."""

from collections.abc import Callable
from dataclasses import dataclass

from tests import farms, maps, support


@dataclass(frozen=True)
class Product:
    model: str
    settings: str
    fill: Callable
    run: Callable
    weeks: tuple[str, str, str]

    def home(self, make_home):
        home = make_home(self.settings)
        self.fill(home)
        return home


def fill_forecast(home):
    support.load(home, support.wave("2025-03-29"))


def fill_farms(home):
    world = farms.world()
    for source, rows in ("farms", world.farms), ("farm-cases", world.cases), ("visits", world.visits):
        farms.add(home, source, rows)


def fill_maps(home):
    maps.write_covariates(home.path / "covariates")
    for prefix, known_at in ("a", "2025-03-01"), ("b", "2025-03-10"), ("c", "2025-03-17"):
        support.load(home, maps.reports(prefix, 60), "occurrences", known_at)


def run_maps(home, as_of):
    maps.run(home, as_of)
    return maps.view(home, "risk_map_files", as_of)


FORECAST = Product(
    "forecast", support.QUICK_SETTINGS, fill_forecast, support.run, ("2025-03-21", "2025-03-28", "2025-04-04")
)
FARMS = Product(
    "farms",
    f"{farms.SETTINGS}crs = 'EPSG:5179'",
    fill_farms,
    farms.run,
    ("2026-02-05", "2026-02-06", "2026-02-07"),
)
MAPS = Product("niche-dengue", maps.SETTINGS, fill_maps, run_maps, ("2025-03-07", "2025-03-14", "2025-03-21"))
PRODUCTS = {product.model: product for product in (FORECAST, FARMS, MAPS)}


def damage(home, version, how):
    """Spoil the largest of a registered version's files."""
    folder = (
        home.path
        / "mlflow_artifacts/models"
        / version.source.removeprefix("models:/")
        / "artifacts/data/bundle"
    )
    path = max((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)
    body = path.read_bytes()
    path.unlink()
    if how != "deleted":
        path.write_bytes(body[: len(body) // 2] if how == "cut" else body.replace(b"1", b"2", 1))
