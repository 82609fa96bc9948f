import numpy as np
import obspy
import pandas as pd
import pytest

from support import real_data
from support.files import noise, refusal, save, trace, write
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
