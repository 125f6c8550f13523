"""From farms, cases and the traffic between them to a ranked list of farms to visit."""

PRODUCT = MODEL = "farms"
CASES = "farm-cases"
