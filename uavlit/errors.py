"""The error for input that the user can put right."""


class UserError(ValueError):
    """Bad input. The message is one line that names the cause; commands print it without a traceback."""
