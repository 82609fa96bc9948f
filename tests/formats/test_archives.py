import stat
import zipfile

import pytest

from support.files import refusal
from tremorlens.data import archives
from tremorlens.data.archives import extract_zip


def zipped(path, *members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return path


def files_under(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_folders_are_kept_and_finder_litter_is_not(tmp_path):
    path = zipped(tmp_path / "a.zip", ("w/a.txt", "1"), ("w\\b.txt", "2"), ("__MACOSX/._a", ""))
    extract_zip(path, tmp_path / "out")
    assert files_under(tmp_path / "out") == ["w/a.txt", "w/b.txt"]


@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "C:/x", "{tmp}/x"])
def test_nothing_is_written_outside(tmp_path, name):
    path = zipped(tmp_path / "a.zip", ("fine", "1"), (name.format(tmp=tmp_path), "2"))
    assert "outside" in refusal(lambda: extract_zip(path, tmp_path / "out"))
    assert files_under(tmp_path) == ["a.zip"]


def test_links_are_refused(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = stat.S_IFLNK << 16
    path = zipped(tmp_path / "a.zip", (link, ".."))
    assert "link" in refusal(lambda: extract_zip(path, tmp_path / "out"))


def test_growth_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_SMALL_BYTES", 1000)
    path = zipped(tmp_path / "a.zip", ("zeros", bytes(5_000_000)))
    assert "would unpack to" in refusal(lambda: extract_zip(path, tmp_path / "out"))


def test_damage_leaves_no_file(tmp_path):
    path = zipped(tmp_path / "a.zip", ("one", "1"), ("two", "text " * 50))
    data = bytearray(path.read_bytes())
    data[data.index(b"two") + 6] ^= 0xFF
    path.write_bytes(data)
    assert "cannot be unpacked" in refusal(lambda: extract_zip(path, tmp_path / "out"))
    assert files_under(tmp_path) == ["a.zip"]
