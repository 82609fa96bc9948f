import os

import pytest

from support.torture import kill_repeatedly


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL and process groups")
def test_acknowledged_decisions_survive_sigkill(tmp_path):
    assert kill_repeatedly(tmp_path, rounds=4)["decisions acknowledged"] > 0
