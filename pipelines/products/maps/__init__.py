"""From reports of a disease to validated occurrences, a review queue and a risk map."""

import re

PRODUCT = "maps"


def model_name(kind: str, disease: str) -> str:
    """Each disease has a `validation` and a `niche` model of its own."""
    return "-".join([kind, *re.findall(r"\w+", disease.lower())])
