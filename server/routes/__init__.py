"""Each module here defines a ``blueprint``, which is served under ``/api``."""
