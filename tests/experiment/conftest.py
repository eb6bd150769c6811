import pytest

from tests.experiment.runs import Experiment
from tests.experiment.server import Server


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def experiment(tmp_path, server, monkeypatch):
    monkeypatch.setattr("ghaib.experiment.calling.remote._FIRST_WAIT", 0.002)
    return Experiment(tmp_path, server)
