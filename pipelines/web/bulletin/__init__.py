"""The weekly bulletin: one page, as a file and in the Airflow UI."""
