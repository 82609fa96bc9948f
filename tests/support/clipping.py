"""Find the text on a page that is cut off, shortened or written over."""

from pathlib import Path

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_GRIDS_DRAWN = """() => [...document.querySelectorAll('.table-box')].every((box) =>
    !box.checkVisibility() || box.querySelector('.ag-cell, .ag-overlay-no-rows-center'))"""
_LOOKS = 12


def clipped_text(page):
    """The faults that last: a grid gives wrapped rows their height just after it draws them."""
    page.wait_for_function(_GRIDS_DRAWN)
    for _ in range(_LOOKS):
        if not (faults := page.evaluate(_SCRIPT)):
            break
        page.wait_for_timeout(250)
    return faults
