import errno

from numba.core import caching

from tremorlens.analysis.compiling import compiled


def test_a_kernel_runs_where_no_folder_can_hold_its_machine_code(monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])

    @compiled()
    def twice(value):
        return 2 * value

    assert twice(21) == 42


def test_a_kernel_runs_when_its_machine_code_does_not_fit_on_the_disk(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "save", full)

    @compiled()
    def thrice(value):
        return 3 * value

    assert thrice(14) == 42
