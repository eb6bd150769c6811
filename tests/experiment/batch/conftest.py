import pytest

from tests.experiment.batch.service import Batches


@pytest.fixture
def batches(experiment):
    return Batches(experiment)
