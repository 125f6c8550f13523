"""From reports of a disease to validated occurrences, a review queue and a risk map."""

PRODUCT = "maps"
