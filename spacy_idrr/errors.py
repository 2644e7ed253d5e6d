class IdrrError(ValueError):
    """A fault that the user can mend. The message says how, and the command line shows no traceback."""
