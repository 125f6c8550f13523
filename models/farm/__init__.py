"""Contacts between farms, and the chance that each is the next to be confirmed."""
