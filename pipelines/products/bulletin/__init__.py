"""The bulletin and its alerts, which are made from the published views."""

PRODUCTS = {
    "influenza_forecast": "forecast",
    "events": "outbreak events",
    "wikipedia": "Wikipedia series",
    "maps": "risk maps",
    "farms": "farm risks",
}
"""What a reader calls each."""
