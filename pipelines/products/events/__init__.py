"""From news to outbreak events."""

MODEL = "news"
PRODUCT = "events"
