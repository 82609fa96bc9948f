"""Where stations are and how sensitive their channels are, from FDSN StationXML."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from lxml import etree

from tremorlens.data.errors import InputError
from tremorlens.data.events.picks import KM_PER_DEGREE, instant_ns, number
from tremorlens.data.events.traces import seed_id
from tremorlens.data.events.xml_documents import Element, parse, text_at
from tremorlens.data.tables.reading import read_bytes

VELOCITY = "µm/s"
# By the sensor's input unit: the unit that is shown, and how many of those make one.
_UNITS = {
    "m/s": (VELOCITY, 1e6),
    "mm/s": (VELOCITY, 1e3),
    "um/s": (VELOCITY, 1),
    "nm/s": (VELOCITY, 1e-3),
    "m/s**2": ("µm/s²", 1e6),
    "m/s/s": ("µm/s²", 1e6),
    "m/s^2": ("µm/s²", 1e6),
    "nm/s**2": ("µm/s²", 1e-3),
    "m": ("µm", 1e6),
    "nm": ("µm", 1e-3),
    "pa": ("Pa", 1),
}


class Epoch(NamedTuple):
    """A station (``NET.STA``) or a channel, for some time. One count is ``gain`` of ``unit``."""

    code: str
    start_ns: int | None
    end_ns: int | None
    latitude: float | None
    longitude: float | None
    unit: str = ""
    gain: float = 1

    def covers(self, time_ns: int | np.ndarray) -> np.ndarray:
        start_ns = -math.inf if self.start_ns is None else self.start_ns
        end_ns = math.inf if self.end_ns is None else self.end_ns
        return np.logical_and(start_ns <= time_ns, time_ns < end_ns)


def _epoch(code: str, element: Element) -> Epoch:
    # An open end is often written as the year 2599, which is past what nanoseconds can hold.
    start_ns, end_ns = (instant_ns(element.get(name, "")) for name in ("startDate", "endDate"))
    latitude, longitude = (number(text_at(element, name)) for name in ("Latitude", "Longitude"))
    epoch = Epoch(code, start_ns, end_ns, latitude, longitude)
    sensitivity = number(text_at(element, "Response/InstrumentSensitivity/Value"))
    unit = text_at(element, "Response/InstrumentSensitivity/InputUnits/Name").casefold()
    if sensitivity and unit in _UNITS:
        shown, factor = _UNITS[unit]
        return epoch._replace(unit=shown, gain=factor / sensitivity)
    return epoch


def read_stationxml(path: Path) -> Iterator[Epoch]:
    try:
        root = parse(read_bytes(path).lstrip(b" \t\r\n"))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path.name} is not well-formed StationXML: {error.msg}.") from error
    if etree.QName(root).localname != "FDSNStationXML":
        raise InputError(f"{path.name} is not StationXML.")
    for station in root.iterfind("{*}Network/{*}Station"):
        codes = station.getparent().get("code", ""), station.get("code", "")
        yield _epoch(".".join(codes), station)
        for channel in station.iterfind("{*}Channel"):
            code = seed_id(*codes, channel.get("locationCode", ""), channel.get("code", ""))
            yield _epoch(code, channel)


class Stations:
    """Of two epochs for one time, the later in the list counts."""

    def __init__(self, epochs: Iterable[Epoch]) -> None:
        self._by_station: dict[str, list[Epoch]] = defaultdict(list)
        for epoch in reversed(list(epochs)):
            self._by_station[epoch.code.split(".")[1]].append(epoch)

    def __bool__(self) -> bool:
        return bool(self._by_station)

    def _at(self, network: str, station: str) -> list[Epoch]:
        """Some waveform formats have no network code."""
        epochs = self._by_station.get(station, [])
        return [epoch for epoch in epochs if network in ("", epoch.code.partition(".")[0])]

    def place(self, network: str, station: str, time_ns: int) -> tuple[float, float] | None:
        """Latitude and longitude: at that time if they are known for it, and else at any."""
        epochs = sorted(self._at(network, station), key=lambda epoch: not epoch.covers(time_ns))
        for epoch in epochs:
            if epoch.latitude is not None and epoch.longitude is not None:
                return epoch.latitude, epoch.longitude
        return None

    def _responses(self, channel: str) -> list[Epoch]:
        network, station, *rest = [*channel.split("."), ""][:4]
        epochs = self._at(network, station)
        return [epoch for epoch in epochs if epoch.unit and epoch.code.split(".")[2:] == rest]

    def sensitivity(self, channel: str, time_ns: int) -> Epoch | None:
        """Only that of the same channel at that time: any other could be wrong many times over."""
        return next((epoch for epoch in self._responses(channel) if epoch.covers(time_ns)), None)

    def velocity_gains(self, channel: str, times_ns: np.ndarray) -> np.ndarray:
        """The µm/s in one count at each time. NaN if unknown, or if it does not record velocity."""
        gains = np.full(len(times_ns), np.nan)
        for epoch in reversed(self._responses(channel)):
            gains[epoch.covers(times_ns)] = epoch.gain if epoch.unit == VELOCITY else np.nan
        return gains


def distance_km(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Along a great circle, between two places given as latitude and longitude."""
    north, east, other_north, other_east = map(math.radians, one + other)
    across = math.cos(north) * math.cos(other_north) * math.sin((east - other_east) / 2) ** 2
    half_chord = math.sqrt(math.sin((north - other_north) / 2) ** 2 + across)
    return KM_PER_DEGREE * math.degrees(2 * math.asin(min(half_chord, 1)))
