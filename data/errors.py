"""Errors whose messages are written for the user."""


class InputError(ValueError):
    """A file, option or request cannot be used. The message names the cause and the remedy."""


class StoreError(RuntimeError):
    """The project cannot be read or written just now. Nothing was changed."""
