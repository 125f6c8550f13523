"""From the revisions of Wikipedia articles to dated series."""

PRODUCT = "wikipedia"
SOURCE = "wikipedia"
