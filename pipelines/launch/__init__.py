"""Starting Airflow and MLflow for a home."""

WEEKLY_DAGS = ["influenza_forecast", "outbreak_events", "disease_maps", "farm_risk", "bulletin"]
DAGS = ["poll_feeds", *WEEKLY_DAGS]
"""In the order in which they depend on each other."""
