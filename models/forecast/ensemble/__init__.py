"""The default forecaster: varied members, weighted and calibrated by their recent errors."""
