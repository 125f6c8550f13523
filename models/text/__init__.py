"""From the text of a report to outbreak events: what, where, when and how many."""
