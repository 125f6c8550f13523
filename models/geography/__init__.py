"""Distances on the globe, and borders."""
