import datetime as dt

from pipelines import clock
from pipelines.registry import Registry
from tests.champions import FORECAST
from tests.support import command, export, run


def test_pruning_keeps_what_is_recent_published_or_champion(make_home, monkeypatch):
    home = FORECAST.home(make_home)
    registry, (first, second, _) = Registry(home), FORECAST.weeks
    run(home, first)
    trial = ["--no-promote", "--set", "error_weeks=5", "--as-of", first, "--home", home.path]
    assert "version 2" in command("train", "forecast", *trial).stdout
    published = run(home, second)
    forecasts, models = export(home, "forecasts"), home.path / "mlflow_artifacts"
    files = len(list(models.rglob("MLmodel")))

    others = registry.client.create_run(registry.experiment("forecast"), tags={"trial": "7"}).info.run_id

    def pruned(*options):
        command("prune", *options, "--home", home.path)
        return [int(version.version) for version in registry.versions("forecast")]

    assert pruned() == [3, 2, 1]
    next_year = clock.now() + dt.timedelta(weeks=52)
    monkeypatch.setattr(clock, "now", lambda: next_year)
    assert pruned("--dry-run") == [3, 2, 1]
    assert pruned() == pruned() == [3, 1]

    assert len(list(models.rglob("MLmodel"))) == files - 1
    versions, runs = (
        registry.versions("forecast"),
        registry.client.search_runs([registry.experiment("forecast")]),
    )
    assert all(map(registry.is_whole, versions))
    assert {each.info.run_id for each in runs} == {others, *(version.run_id for version in versions)}
    assert export(home, "forecasts").equals(forecasts)
    assert run(home, second).equals(published)
