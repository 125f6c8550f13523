from tests.support import exported, tocsin


def test_a_week_in_hong_kong_from_the_sources_own_files(real_data, tmp_path):
    home, files = tmp_path / "home", real_data / "forecast"
    release = files / "hk_ili/flux_data_2025w11.csv"
    tocsin(home, "init")
    tocsin(home, "import", "ili", release, "--known-at", "2025-03-20")
    tocsin(home, "import", "weather", *files.glob("hko_weather/daily_*"), *files.glob("hko_weather/CLM*"))
    tocsin(home, "import", "trends", *files.glob("hk_trends/*.csv"))
    assert "Champion: forecast version 1" in tocsin(home, "run", "--as-of", "2025-03-21").stderr

    forecasts = exported(home, "forecasts")
    assert set(forecasts["target"]) >= {"clinic_rate"}
    notes = forecasts["notes"][0]
    assert "Used weather: humidity, pressure, rainfall." in notes
    assert "Used trends" in notes
    assert "Dropped stale weather: sunshine (ends 2024-03-31), temperature_max (ends 2020-08-31)" in notes

    later = tmp_path / "later.csv"
    later.write_bytes(release.read_bytes().replace(b"15/03/2025,5.6", b"15/03/2025,6.6"))
    assert "1 revised" in tocsin(home, "import", "ili", later, "--known-at", "2025-03-27").stderr
    assert "Already published" in tocsin(home, "run", "--as-of", "2025-03-21").stderr
    assert exported(home, "forecasts").equals(forecasts)
