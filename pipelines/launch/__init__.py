"""Starting Airflow and MLflow for a home."""

DAGS = ["influenza_forecast"]
"""In the order in which they depend on each other."""
