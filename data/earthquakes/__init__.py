"""Earthquake catalogues in: ComCat CSV, QuakeML and plain tables, merged into one."""
