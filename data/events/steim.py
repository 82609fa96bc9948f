"""Unpack the samples of an ordinary miniSEED day file, in half the time that ObsPy takes.

Ordinary means one channel in big-endian Steim-1 or Steim-2 records of one length. ObsPy reads the
headers, and any file that is not ordinary or that fails its integrity checks.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.compiling import compiled

FRAME_WORDS = 16
# How many differences a word holds, and the bits of each: by its 2-bit code in the frame's first
# word, and by its own first two bits.
_NONE = (0, 0)
_PACKING = {
    "STEIM1": [[_NONE] * 4, [(4, 8)] * 4, [(2, 16)] * 4, [(1, 32)] * 4],
    "STEIM2": [
        [_NONE] * 4,
        [(4, 8)] * 4,
        [_NONE, (1, 30), (2, 15), (3, 10)],
        [(5, 6), (6, 5), (7, 4), _NONE],
    ],
}
MOST_PER_WORD = 7


def unpack(path: Path, traces: Sequence[Any]) -> list[NDArray[np.int32]] | None:
    """The samples of each trace that ObsPy found in the headers; None if the file is unusual."""
    kinds = {
        (trace.id, *(trace.stats.mseed[key] for key in ("dataquality", "byteorder", "encoding")))
        for trace in traces
    }
    if len(kinds) != 1:
        return None
    [(*_, byte_order, encoding)], length = kinds, traces[0].stats.mseed.record_length
    count = sum(trace.stats.mseed.number_of_records for trace in traces)
    if byte_order != ">" or encoding not in _PACKING or count * length != path.stat().st_size:
        return None
    records = np.fromfile(path, np.uint32).reshape(count, -1).byteswap(inplace=True)
    sizes = [trace.stats.npts for trace in traces]
    if sum(sizes) > MOST_PER_WORD * records.size:
        return None
    samples = np.empty(sum(sizes), np.int32)
    if not _unpack(records, np.array(_PACKING[encoding]), samples):
        return None
    return np.split(samples, np.cumsum(sizes)[:-1])


@compiled()
def _unpack(records: NDArray[np.uint32], packing: NDArray[Any], samples: NDArray[np.int32]) -> bool:
    """Fill ``samples``. False unless they are filled exactly, and each record ends as it says."""
    differences, done = np.empty(MOST_PER_WORD * (records.shape[1] + 1), np.int32), 0
    for record in records:
        size, start = np.int64(record[7] & 0xFFFF), np.int64(record[11] >> 16) // 4
        if not 0 < size <= len(samples) - done or not 0 < start <= len(record) - FRAME_WORDS:
            return False
        found = np.uint64(0)
        for frame in range(start, len(record) - FRAME_WORDS + 1, FRAME_WORDS):
            codes = np.int64(record[frame])
            for place in range(1, FRAME_WORDS):
                word = np.int64(record[np.uint64(frame + place)])
                code, own = np.uint64(codes >> 30 - 2 * place & 3), np.uint64(word >> 30)
                count, bits = packing[code, own, 0], packing[code, own, 1]
                word <<= 64 - count * bits & 63
                # Always seven, of which the next word overwrites the spare ones: a loop whose
                # length varies would be mispredicted at most words.
                for number in range(MOST_PER_WORD):
                    value = word << (number * bits & 63) >> (64 - bits & 63)
                    differences[found + np.uint64(number)] = value
                found += np.uint64(count)
        if found < size:
            return False
        level, own_samples = np.int64(np.int32(record[start + 1])), samples[done : done + size]
        differences[0] = 0
        for at in range(size):
            level += differences[at]
            own_samples[at] = level
        if np.int32(level) != np.int32(record[start + 2]):
            return False
        done += int(size)
    return done == len(samples)
