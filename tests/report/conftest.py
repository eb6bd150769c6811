import pytest

from ghaib.report import ReportSettings, write_report
from tests.report.invented import results_folder
from tests.report.reading import read_page


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return results_folder(tmp_path_factory.mktemp("results"))


@pytest.fixture(scope="session")
def earlier(tmp_path_factory):
    return results_folder(tmp_path_factory.mktemp("earlier"), earlier=True)


@pytest.fixture(scope="session")
def report(results, earlier):
    return write_report(results, ReportSettings(previous=earlier, examples=200), title="A <b>")


@pytest.fixture(scope="session")
def page(report):
    return read_page(report)
