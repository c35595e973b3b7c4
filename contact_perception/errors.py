"""The one exception whose message is written for the user."""


class InputError(Exception):
    """A file, frame, checkpoint or option cannot be used; the message names it and the cause."""


def describe(error: Exception) -> str:
    """Other exceptions need their type beside the message, which may be empty."""
    return str(error) if isinstance(error, InputError) else repr(error)
