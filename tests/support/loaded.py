"""Importing this does the work that every server and job would otherwise repeat."""

import gc
import importlib

from tremorlens.pages.shell import all_pages

for module in ("obspy", "tremorlens.server.serving", "tremorlens.tests.support.forking"):
    importlib.import_module(module)
all_pages()
gc.freeze()
