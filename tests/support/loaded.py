"""Importing this does the work that every server and job would otherwise repeat."""

import gc
import importlib

import numpy as np

from tremorlens.analysis.hierarchy import build_tree
from tremorlens.pages.shell import all_pages

for module in ("obspy", "tremorlens.server.serving", "tremorlens.tests.support.forking"):
    importlib.import_module(module)
all_pages()
build_tree(np.ones(3))  # numba sets itself up at the first call of any kernel
gc.freeze()
