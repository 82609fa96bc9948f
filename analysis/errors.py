"""The error that an analysis raises when the data cannot support it."""


class AnalysisError(ValueError):
    """The message is shown to the user as it stands: it names the cause and what would help."""
