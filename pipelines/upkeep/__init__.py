"""What an operator does to a home from time to time."""
