class TocsinError(Exception):
    """A fault that the user can mend. Its message is one line, shown without a traceback."""
