"""Farms, and the records of their cases, visits, moves, stock and culls. See docs/farm-files.md."""
