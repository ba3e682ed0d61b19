"""The error for input that the user can put right, and the warning for input that is odd."""


class UserError(ValueError):
    """Bad input. The message is one line that names the cause; commands print it without a traceback."""


class RecordingWarning(UserWarning):
    """A file is damaged or odd, yet can be read. The message says what was done about it."""


def one_line(error: BaseException) -> str:
    """A library's message without its line breaks, to go into a `UserError`."""
    return " ".join(str(error).split())
