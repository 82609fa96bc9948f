"""Counts the constants of a folder, by default analysis/ranking.

A named constant is a name in capitals, set at the top of a module to a value that holds a number.
An unnamed one is any other number, except the whole numbers 0, 1 and 2, which index and square.
The last column counts every number, so that a table under one name is not counted as one.
"""

import ast
import sys
from pathlib import Path

from timing import ROOT


def numbers(node):
    found = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
    return [value for value in found if type(value) in (int, float)]


def count(path):
    named = unnamed = held = 0
    for node in ast.parse(path.read_text()).body:
        targets = node.targets if isinstance(node, ast.Assign) else []
        names = [part.id for t in targets for part in ast.walk(t) if isinstance(part, ast.Name)]
        if not (names and names[0].isupper()):
            unnamed += sum(value not in (0, 1, 2) for value in numbers(node))
        elif numbers(node) and not names[0].endswith("_VERSION"):
            named, held = named + len(names), held + len(numbers(node))
    return named, unnamed, held + unnamed


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "analysis" / "ranking"
    counts = {path.name: count(path) for path in sorted(folder.glob("*.py"))}
    counts["All"] = tuple(map(sum, zip(*counts.values(), strict=True)))
    print("| File | Named | Unnamed | Numbers |\n|---|---|---|---|")
    for name, (named, unnamed, held) in counts.items():
        if held:
            print(f"| {name} | {named} | {unnamed} | {held} |")
