import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tsplib():
    """The folder of public TSPLIB files, which the repository does not hold."""
    data = Path(os.environ.get("DPBENCH_DATA", Path(__file__).parents[2] / "shared" / "instances"))
    found = next(data.rglob("burma14.tsp"), None)
    if found is None:
        pytest.skip("set DPBENCH_DATA to a folder with the TSPLIB instances")
    return found.parent
