"""The store's record of the requests that were written to batch files, and of their results.

A request is kept whole, so its result can be stored whatever the run's settings have become.
"""

import json
import sqlite3
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ghaib.experiment.design.model import Model
from ghaib.experiment.settings import Prompt
from ghaib.experiment.systems.calls import Call, Question

_TABLES = (
    "batch_questions (number INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE)",
    """batch_requests (key TEXT NOT NULL, answers INTEGER NOT NULL, question INTEGER NOT NULL,
        input TEXT NOT NULL, discount REAL NOT NULL, PRIMARY KEY (key, answers))""",
    "batch_results (digest TEXT PRIMARY KEY) WITHOUT ROWID",
)


class BatchRequest(NamedTuple):
    call: Call
    answers: int
    """How many answers the call had by then. It tells a call asked again from its first asking."""
    discount: float

    @property
    def id(self) -> str:
        return f"{self.call.key}n{self.answers}"


class BatchLog:
    """Its tables are made on first use. Write to it within one of the store's transactions."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        for table in _TABLES:
            connection.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    def requests(self) -> dict[str, BatchRequest]:
        """Every request that was ever written, by its id."""
        stored = self._db.execute("SELECT number, json FROM batch_questions")
        questions = {number: _question(text) for number, text in stored}
        rows = self._db.execute(
            "SELECT key, answers, question, input, discount FROM batch_requests"
        )
        requests = (
            BatchRequest(Call(key, questions[question], text), answers, discount)
            for key, answers, question, text, discount in rows
        )
        return {request.id: request for request in requests}

    def add_requests(self, requests: Iterable[BatchRequest]) -> None:
        number = cache(self._number)
        rows = [(c.key, n, number(c.question), c.text, discount) for c, n, discount in requests]
        self._db.executemany("REPLACE INTO batch_requests VALUES (?, ?, ?, ?, ?)", rows)

    def results(self) -> set[str]:
        """The digests of the results that have been imported."""
        return {digest for (digest,) in self._db.execute("SELECT digest FROM batch_results")}

    def add_results(self, digests: Iterable[str]) -> None:
        self._db.executemany("INSERT INTO batch_results VALUES (?)", zip(sorted(digests)))

    def _number(self, question: Question) -> int:
        record = {
            "model": question.model.record(),
            "condition": question.condition,
            "system": question.prompt.system,
            "user": question.prompt.user,
            "rewrites": question.rewrites,
        }
        text = [json.dumps(record)]
        self._db.execute("INSERT OR IGNORE INTO batch_questions VALUES (NULL, ?)", text)
        found = self._db.execute("SELECT number FROM batch_questions WHERE json = ?", text)
        return int(found.fetchone()[0])


def _question(text: str) -> Question:
    record = json.loads(text)
    prompt = Prompt(system=record["system"], user=record["user"])
    model = Model.from_record(record["model"])
    return Question(model, record["condition"], prompt, record["rewrites"])
