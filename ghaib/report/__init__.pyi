from .posts import PRIVATE_PAGE as PRIVATE_PAGE
from .settings import ReportSettings as ReportSettings
from .write import write_report as write_report
