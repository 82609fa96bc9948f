"""Open ``.npy`` files from any thread.

``np.load`` reads a file's header with ``ast``, which on Python 3.11 raises SystemError when another
thread parses at the same moment. A lock would not help, since numba, ``inspect`` and ``traceback``
parse too. So the header is matched as text.
"""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tremorlens.data.errors import DamageError, InputError

HEADER = re.compile(
    rb"""\{\s*['"]descr['"]:\s*['"](?P<dtype>[<>|=]?[biufcmMSU]\d+(\[\w+\])?)['"],"""
    rb"""\s*['"]fortran_order['"]:\s*(?P<fortran>True|False),"""
    rb"""\s*['"]shape['"]:\s*\((?P<shape>[\d,L ]*)\)"""
)
LONGEST_HEADER = 10_000


def map_array(path: Path, *, writable: bool = False) -> NDArray[Any]:
    """Map an array into memory. Raises OSError or ValueError unless the file is a whole array.

    Changes to a ``writable`` array never reach the file. Ask for one where it goes to numba, which
    would compile each kernel again for read-only arrays.
    """
    with path.open("rb") as file:
        major, _ = np.lib.format.read_magic(file)
        length = int.from_bytes(file.read(2 if major == 1 else 4), "little")
        header = HEADER.match(file.read(min(length, LONGEST_HEADER)))
        if not header or length > LONGEST_HEADER:
            raise ValueError("it is not an array of numbers, times or text")
        try:
            dtype = np.dtype(header["dtype"].decode())
        except TypeError as error:
            raise ValueError(str(error)) from error
        shape = tuple(map(int, re.findall(rb"\d+", header["shape"])))
        # Windows would report a short file as a lack of memory.
        if path.stat().st_size < file.tell() + math.prod(shape) * dtype.itemsize:
            raise ValueError("it is cut short")
        mapped = np.memmap(
            file,
            dtype,
            mode="c" if writable else "r",
            offset=file.tell(),
            shape=shape,
            order="F" if header["fortran"] == b"True" else "C",
        )
    return np.asarray(mapped)


def map_numbers(path: Path) -> NDArray[Any]:
    """Map an array of numbers that a user gave. Raises InputError for any other file."""
    try:
        array = map_array(path)
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"{path.name} is not a NumPy array of numbers.") from error
    if array.dtype.kind not in "fiu":
        raise InputError(f"{path.name} is not a NumPy array of numbers.")
    return array


def load_array(path: Path, *, writable: bool = False) -> NDArray[Any]:
    """Map an array that an import stored. Raises DamageError if it is missing or cut short."""
    try:
        return map_array(path, writable=writable)
    except (FileNotFoundError, ValueError) as error:
        raise DamageError(path) from error
