"""Layouts and callbacks. Each module or folder here that defines ``PAGE`` is a page."""
