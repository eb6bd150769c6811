"""What writing requests and importing results report."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ghaib.experiment.ledger.status import RunStatus
from ghaib.experiment.units import dollars
from ghaib.printing import Table


@dataclass(frozen=True)
class RequestFile:
    path: Path
    model: str
    endpoint: str
    calls: int
    cost: float | None
    """An estimate in US dollars, after the batch discount."""


@dataclass(frozen=True)
class WrittenRequests:
    files: list[RequestFile]
    problems: dict[str, str]
    """Why a model has calls left that no later round will make, and what to do about it."""
    notes: list[str]
    status: RunStatus

    @property
    def calls(self) -> int:
        return sum(file.calls for file in self.files)

    def document(self) -> dict[str, Any]:
        return {
            "calls": self.calls,
            "files": [asdict(file) | {"path": str(file.path)} for file in self.files],
            "problems": self.problems,
            "notes": self.notes,
            "status": self.status.document(),
        }

    def tables(self) -> list[Table]:
        if not self.files:
            return self.status.tables()
        return [
            Table(
                "Request files",
                ["File", "Model", "Endpoint", "Calls", "Estimated cost"],
                [[f.path.name, f.model, f.endpoint, f.calls, dollars(f.cost)] for f in self.files],
                "\n".join(self.status.notes),
                signature=self.status.signature,
            )
        ]


@dataclass(frozen=True)
class ImportedResults:
    stored: int
    failed: int
    """Requests that failed or expired. The next round asks them again."""
    repeated: int
    """Results that were imported before, or whose call had been answered in another way."""
    other_model: int
    """Replies from another model than the one asked. Only their cost is stored."""
    problems: dict[str, str]
    """For each model that has such replies, the name that they came under and what to do."""
    notes: list[str]
    status: RunStatus

    def document(self) -> dict[str, Any]:
        return vars(self) | {"status": self.status.document()}

    def tables(self) -> list[Table]:
        columns = ["Stored", "Failed or expired", "Already answered", "From another model"]
        counts = [self.stored, self.failed, self.repeated, self.other_model]
        return [Table("Imported results", columns, [counts]), *self.status.tables()]
