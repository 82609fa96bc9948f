from pathlib import Path

import numpy as np
import obspy
import pandas as pd
import pytest

from support import real_data
from support.files import noise, refusal, save, trace, write
from tremorlens.data.events import steim, waveform_files
from tremorlens.data.options import ReadOptions
from tremorlens.data.report import ImportReport
from tremorlens.data.rsam import RmsSettings, read_tremor

MIDNIGHT = obspy.UTCDateTime("2020-03-02")


def read(*files, zone=None, **settings):
    return read_tremor(files, ReadOptions(zone), ImportReport(), RmsSettings(**settings))[0]


def test_bob_agrees_with_the_observatorys_ten_minute_table():
    [bob] = read(real_data("tremor/montserrat_1996/bob/MGAT1996.DAT"), zone="UTC-4")
    means = pd.Series(bob.values, pd.to_datetime(bob.times_ns, utc=True)).resample("10min").mean()
    table = pd.read_csv(real_data("tremor/montserrat_1996/rsam.csv"), index_col=0, parse_dates=True)
    assert bob.name == "MGAT" and (means - table.MGAT).abs().max() < 0.06


def test_bob_at_ten_minutes_with_a_gap(tmp_path):
    values = np.full((366, 144), -998, "<f4")
    values[2, 1:4] = 5, -998, 7
    values.tofile(tmp_path / "ABC2019.DAT")
    [bob] = read(tmp_path / "ABC2019.DAT")
    np.testing.assert_array_equal(bob.values, [5, np.nan, 7])
    assert bob.times_ns[0] == pd.Timestamp("2019-01-02 00:10").value


def test_earthworm_with_doubled_lines_and_indonesian_months():
    april, may = read(*sorted(real_data("formats/earthworm").iterdir()))
    assert (april.name, len(april.values), list(april.values[:2])) == ("PCKD", 4320, [86, 90])
    assert may.times_ns[0] == pd.Timestamp("2024-05-01 00:00:01").value


def test_tables_are_handed_back(tmp_path):
    table = write(tmp_path / "rsam1996.dat", "time,ONE\n2020-01-01,5\n")
    assert read_tremor([table], ReadOptions(), ImportReport()) == ([], [table])


def test_rms_agrees_with_obspy_across_overlapping_files(tmp_path):
    whole = trace(MIDNIGHT - 1800, noise(3600 * 20) + 9000, 20)
    files = [
        save(tmp_path / "b.mseed", whole.slice(MIDNIGHT - 7)),
        save(tmp_path / "a.mseed", whole.slice(None, MIDNIGHT), trace(channel="XX.ONE..EHN")),
    ]
    [rms] = read(*files)
    whole.data = whole.data - whole.data[0]
    filtered = whole.filter("bandpass", freqmin=0.5, freqmax=5.5).data.reshape(6, -1)
    np.testing.assert_allclose(rms.values, np.sqrt((filtered**2).mean(axis=1)), rtol=1e-4)
    assert (rms.name, rms.times_ns[3]) == ("ONE", MIDNIGHT.ns)


def test_rms_leaves_gaps_where_the_channel_is_absent_or_dead(tmp_path):
    sine = np.sin(2 * np.pi * 2 * np.arange(6000) / 50).astype(np.float32)
    parts = [trace(MIDNIGHT, sine, 50), trace(MIDNIGHT + 180, sine[:3000] * 0, 50)]
    path = save(tmp_path / "a.mseed", *parts, trace(MIDNIGHT + 3 * 86_400, sine, 50))
    [rms] = read(path, window_s=60)
    assert list(np.flatnonzero(np.isfinite(rms.values))) == [0, 1, 4320, 4321]
    assert rms.values[-1] == pytest.approx(2**-0.5, rel=0.01)
    assert "1 to 30 Hz" in refusal(lambda: read(path, band_hz=(1, 30)))


@pytest.mark.parametrize("band", [(0.002, 0.01), (0.01, 45), (20, 49)])
def test_rms_agrees_with_obspy_in_extreme_bands(tmp_path, band):
    whole = trace(MIDNIGHT, noise(300_000) + 10**6, 100)
    [rms] = read(save(tmp_path / "a.mseed", whole), band_hz=band)
    whole.data = whole.data - whole.data[0]
    filtered = whole.filter("bandpass", freqmin=band[0], freqmax=band[1]).data.reshape(5, -1)
    np.testing.assert_allclose(rms.values, np.sqrt((filtered**2).mean(axis=1)), rtol=1e-6)


def day_file(path, encoding, record_length=512):
    """Two traces, whose steps need every width that Steim has."""
    random = np.random.default_rng(0)
    samples = random.uniform(-1, 1, 5600) * np.repeat(2.0 ** np.arange(28), 200)
    parts = [trace(MIDNIGHT + at, samples.astype(np.int32), 100) for at in (500, 0)]
    obspy.Stream(parts).write(str(path), "MSEED", encoding=encoding, reclen=record_length)
    return path


@pytest.mark.parametrize("encoding", ["STEIM1", "STEIM2"])
@pytest.mark.parametrize("record_length", [256, 4096])
def test_steim_unpacks_as_obspy_does(tmp_path, encoding, record_length):
    path = day_file(tmp_path / "day", encoding, record_length)
    unpacked = steim.unpack(path, obspy.read(path, headonly=True))
    assert [list(part) for part in unpacked] == [list(part.data) for part in obspy.read(path)]


def test_day_files_read_as_in_obspy_however_odd_or_damaged(tmp_path, monkeypatch):
    paths = sorted((Path(obspy.__file__).parent / "io/mseed/tests/data").glob("*.*seed"))
    whole, random = day_file(tmp_path / "day", "STEIM2").read_bytes(), np.random.default_rng(0)
    for number in range(40):
        damaged = bytearray(whole)
        within = random.integers(20, 64 if number % 2 else 512)
        damaged[512 * random.integers(len(whole) // 512) + within] = random.integers(256)
        paths.append(tmp_path / f"damaged{number}")
        paths[-1].write_bytes(damaged)

    def samples_of(path):
        try:
            segments = waveform_files.WaveformReader().segments(path)
        except waveform_files.Unreadable:
            return None
        return [(*segment[:3], segment.samples.tobytes()) for segment in segments]

    by_obspy, undamaged = list(map(samples_of, paths)), samples_of(tmp_path / "day")
    monkeypatch.setattr(waveform_files, "DAY_FILE_BYTES", 0)
    for path, expected in zip(paths, by_obspy, strict=True):
        # A header that names a wrong encoding misleads only ObsPy.
        assert samples_of(path) in (expected, undamaged), path.name
