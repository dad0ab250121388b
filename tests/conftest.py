import logging
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public benchmark data is not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def creature_detector():
    from coterie.parts import PartDetector
    from coterie.parts.creatures import creatures

    return PartDetector(threads=2).fit(creatures(12, seed=1))


@pytest.fixture(scope="session")
def cluster():
    """A Dask client of two worker processes on loopback. A worker that is killed is replaced."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as machines,
        Client(machines, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def hasty(monkeypatch):
    """The head trains for a few steps only, where a test does not ask how well it detects."""
    monkeypatch.setattr("coterie.parts.learning.fusion.steps_for", lambda *_: 25)
