"""Which column plays which role."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.plan import Plan
from tremorlens.data.tables.table import Table
from tremorlens.data.text import listing

# Names between two bars tell equally well. Of two columns that do, the user has to choose.
_NAMES = {
    "id": """event_id evid eventid event_identifier | id | source_id | public_id | event_code
        | event_name | event_number event_no id_evento evento_id id_evenement id_event
        | event evento evenement""",
    "label": """label | class classification event_class event_label subclass volcanic_class
        clase etiqueta clasificacion classe etichetta etiquette klasse kelas 分類
        | event_type source_type tipo_evento tipo_de_evento type etype category tipo typ jenis
        tipe 種別""",
    "time": """time datetime timestamp origin_time event_time source_origin_time date_and_time
        fecha_hora fecha_y_hora date_heure data_ora data_hora utc utcdatetime epoch unix_time
        hora tiempo heure ora tempo zeit uhrzeit waktu jam 日時 時刻 origin ot onset onset_time
        start_time start time_start trace_start_time t""",
    "date": "date event_date origin_date start_date fecha data datum tanggal 日付",
    "year": "year yr yyyy ano anio anno annee jahr tahun 年",
    "month": "month mo mon mes mese mois monat bulan 月",
    "day": "day dy dd dia giorno jour tag hari 日",
    "hour": "hour hr hh hours hora ora heure stunde jam 時",
    "minute": "minute minutes min mi mn minuto menit 分",
    "second": "second seconds sec ss segundo secondo seconde sekunde detik 秒",
    "start": "start start_time begin from onset inicio inizio debut beginn mulai",
    "end": "end end_time stop to until finish fin fine ende selesai",
    "latitude": "latitude lat latitud latitudine breite lintang source_latitude_deg 緯度",
    "longitude": """longitude lon long lng longitud longitudine laenge lange bujur
        source_longitude_deg 経度""",
    "depth": """depth depth_km profundidad profundidade profondita profondeur tiefe kedalaman
        source_depth_km 深さ | dep prof""",
    "magnitude": """magnitude mag magnitud magnitudo source_magnitude magnitude_value
        マグニチュード | mw ml md mb ms""",
    "station": """station | sta | station_code | estacion stazione estacao stasiun | seed_id
        | channel""",
    "analyst": "analyst | operator | picker | author | analista | operador operatore operateur",
    "path": """path | file | filename | file_path | waveform | waveforms | waveform_file
        | waveform_path | archivo""",
    "note": """note | notes | comment | comments | remark | remarks | nota | notas | observaciones
        | catatan""",
}
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    role: tuple(names.replace("|", " ").split()) for role, names in _NAMES.items()
}
"""The names that each common role goes by, the most telling first."""

_UNIT = re.compile(
    r"\s*[(\[].*[)\]]\s*$|/k?m$|[\s_]utc$|^utc[\s_]|[\s_]*°\s*[nsewo]?$"
    r"|(?<=\w{3})([\s_]+(in|en))?[\s_]+(k?m|ft|mi|met(er|re|ro)s|deg(rees)?|(deg)?[nsew]"
    r"|north|south|east|west|norte|sur|sul|sud|o?este|ouest|ovest)$"
)


def name_key(name: str) -> str:
    """A column name without case, accents, spacing or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def bare_key(name: str) -> str:
    """The same, and without a unit: ``Depth (km)`` is ``depth``."""
    return name_key(_UNIT.sub("", unicodedata.normalize("NFKC", name[:200]).casefold().strip()))


def words_of(name: str) -> list[str]:
    """``PeriodStart_UTC`` is period, start and utc."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|UTC|ID)|(?<=UTC)(?=[A-Z][a-z])", " ", name[:200])
    return list(
        filter(None, map(name_key, re.split(r"[\W_]+", unicodedata.normalize("NFC", spaced))))
    )


_EQUALLY_TELLING = {
    name_key(name): frozenset(map(name_key, group.split()))
    for names in _NAMES.values()
    for group in names.split("|")
    for name in group.split()
}


def which_column(table: Table, role: str, candidates: Sequence[str] = ()) -> Choice:
    return Choice("columns", list(candidates or table.columns), table.name, role)


def named_column(table: Table, name: str, role: str = "") -> str:
    """The column that a user means by ``name``. A number is a place, counted from 1."""
    if name in table.columns:
        return name
    for key in (name_key, bare_key):
        matches = [column for column in table.columns if key(column) == key(name)]
        if len(matches) == 1:
            return matches[0]
    if name.isdecimal() and 0 < int(name) <= len(table.columns):
        return table.columns[int(name) - 1]
    raise InputError(
        f"{table.name} has no column '{name}'. Its columns are {listing(table.columns, 20)}.",
        *([which_column(table, role)] if role else []),
    )


def has_column(table: Table, name: str) -> bool:
    try:
        return bool(named_column(table, name))
    except InputError:
        return False


def mapped_columns(table: Table, plan: Plan) -> set[str]:
    """The columns to which the plan has given a role."""
    names = filter(None, plan.columns.values())
    return {named_column(table, name) for name in names if has_column(table, name)}


def find_columns(
    table: Table, roles: Mapping[str, Sequence[str]], plan: Plan, required: Collection[str] = ()
) -> dict[str, str]:
    """Role to column, for the roles that the table has. No column plays two of them.

    The plan's mapping wins; mapping a role to "" says that no column plays it.
    """
    mapped = {role: name for role, name in plan.columns.items() if role in roles}
    found = {role: named_column(table, name, role) for role, name in mapped.items() if name}
    claimed = mapped_columns(table, plan)
    by_key = defaultdict(list)
    for column in table.columns:
        if column not in claimed:
            for key in {name_key(column), bare_key(column)}:
                by_key[key].append(column)
    for role, names in roles.items():
        if role not in mapped:
            free = {
                key: columns
                for key in map(name_key, names)
                if (columns := [c for c in by_key.get(key, ()) if c not in found.values()])
            }
            if free:
                found[role] = _most_telling(table, role, free)
    for role in required:
        if role not in found:
            raise missing_column(table, role)
    return found


def _most_telling(table: Table, role: str, named: Mapping[str, list[str]]) -> str:
    """The best of some columns, which come by name with the most telling name first."""
    first = next(iter(named))
    equals = _EQUALLY_TELLING.get(first, {first})
    rivals = list(dict.fromkeys(c for key in named if key in equals for c in named[key]))
    if len(rivals) == 1 or role in ("note", "analyst"):  # little depends on those two
        return rivals[0]
    rivals = [column for column in rivals if table.examples(column)] or rivals[:1]
    if all(np.array_equal(table.text(rivals[0]), table.text(other)) for other in rivals[1:]):
        return rivals[0]
    raise two_columns(table, role, rivals)


def two_columns(table: Table, role: str, rivals: Sequence[str]) -> InputError:
    return InputError(
        f"{table.name} has more than one column that could be the {role.replace('_', ' ')}: "
        f"{listing([repr(column) for column in rivals])}. Choose one.",
        which_column(table, role, rivals),
    )


def missing_column(table: Table, role: str) -> InputError:
    return InputError(
        f"{table.name} has no column that looks like the {role}. Its columns are "
        f"{listing(table.columns, 20)}.",
        which_column(table, role),
    )


def check_roles(plan: Plan, known: Iterable[str]) -> None:
    """Refuse a mapping whose role would otherwise be ignored."""
    roles = list(dict.fromkeys(known))
    for role in plan.columns:
        if role not in roles:
            raise InputError(f"'{role}' is not a role here. The roles are {', '.join(roles)}.")
