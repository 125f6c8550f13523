import pipelines  # noqa: F401  It sets switches that NumPy and MLflow read on import.
