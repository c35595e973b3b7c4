"""The one exception whose message is written for the user."""


class InputError(Exception):
    """A file, frame, checkpoint or option cannot be used; the message names it and the cause."""
