"""Weekly forecasts of illness counts."""

PRODUCT = "influenza_forecast"
MODEL = "forecast"
