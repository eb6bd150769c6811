"""The SQLite file of a run. Replies are only ever added; the last one under a key counts."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path

from ghaib.errors import GhaibError
from ghaib.experiment.design.design import Design
from ghaib.experiment.ledger.batch_log import BatchLog
from ghaib.experiment.ledger.stored_design import design_from_json, design_to_json
from ghaib.experiment.replies import Reply
from ghaib.experiment.systems.calls import Call
from ghaib.files import check_format

FORMAT = 2

_SCHEMA = f"""
BEGIN;
CREATE TABLE design (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
CREATE TABLE stops (model TEXT PRIMARY KEY, reason TEXT NOT NULL);
CREATE TABLE replies (
    number INTEGER PRIMARY KEY, key TEXT NOT NULL, time TEXT NOT NULL, model TEXT NOT NULL,
    condition TEXT NOT NULL, task TEXT NOT NULL, input TEXT NOT NULL,
    text TEXT NOT NULL, finish TEXT NOT NULL, refusal TEXT NOT NULL, error TEXT NOT NULL,
    served TEXT NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
    cost REAL NOT NULL, seconds REAL NOT NULL
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_REPLY = (
    *("text", "finish", "refusal", "error", "served"),
    *("input_tokens", "output_tokens", "cost", "seconds"),
)
_ADD = f"INSERT INTO replies VALUES (NULL{', ?' * (6 + len(_REPLY))})"
_CELLS = attrgetter(*_REPLY)


class ReplyStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def design(self) -> Design | None:
        row = self._db.execute("SELECT json FROM design").fetchone()
        try:
            return design_from_json(row[0], _version(self._db)) if row else None
        except (ValueError, LookupError, TypeError):
            raise sqlite3.DatabaseError("its design is damaged") from None

    def set_design(self, design: Design) -> None:
        """This also brings a store of format 1, whose tables are the same, up to date."""
        with self.transaction():
            self._db.execute("REPLACE INTO design VALUES (1, ?)", [design_to_json(design)])
            self._db.execute(f"PRAGMA user_version = {FORMAT}")

    def replies(self) -> dict[str, Reply]:
        """The last reply under each key. An error never hides an earlier answer."""
        order = "ORDER BY error = '', number"
        rows = self._db.execute(f"SELECT key, {', '.join(_REPLY)} FROM replies {order}")
        return {row[0]: Reply(*row[1:]) for row in rows}

    def add(self, call: Call, reply: Reply) -> None:
        """Commit one reply. It survives a kill at once, and a power cut after the next `flush`."""
        self._db.execute(_ADD, _row(call, reply, _now()))

    def add_all(self, answered: Iterable[tuple[Call, Reply]]) -> None:
        """Commit these replies, all or none."""
        now = _now()
        with self.transaction():
            self._db.executemany(_ADD, (_row(call, reply, now) for call, reply in answered))

    def count(self) -> int:
        return int(self._db.execute("SELECT max(number) FROM replies").fetchone()[0] or 0)

    def answer_counts(self) -> Counter[str]:
        """How many replies without an error each key has."""
        return Counter(key for (key,) in self._db.execute("SELECT key FROM replies WHERE error=''"))

    def batch_log(self) -> BatchLog:
        return BatchLog(self._db)

    def flush(self) -> None:
        self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def spent(self) -> dict[str, float]:
        """Each model's cost so far, with its checks and its replies under earlier settings."""
        return dict(self._db.execute("SELECT model, sum(cost) FROM replies GROUP BY model"))

    def stops(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT model, reason FROM stops"))

    def set_stop(self, model: str, reason: str | None) -> None:
        if reason:
            self._db.execute("REPLACE INTO stops VALUES (?, ?)", (model, reason))
        else:
            self._db.execute("DELETE FROM stops WHERE model = ?", [model])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or none of the block's writes. Within another, it is part of that one."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _row(call: Call, reply: Reply, time: str) -> tuple[object, ...]:
    question = call.question
    task = "rewrite" if question.rewrites else "classify"
    return call.key, time, question.model.name, question.condition, task, call.text, *_CELLS(reply)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def open_store(path: Path, *, writing: bool = False) -> Iterator[ReplyStore | None]:
    """Open the store. A reader gets one consistent view, or None if nothing is stored yet."""
    if not writing and not path.is_file():
        yield None
        return
    try:
        with closing(
            sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        ) as db:
            if not writing:
                db.execute("BEGIN")
            version = _version(db)
            if version:
                check_format(version, path, "a run", FORMAT)
            if writing:
                db.execute("PRAGMA journal_mode = WAL")
                db.execute("PRAGMA synchronous = NORMAL")
                if not version:
                    db.executescript(_SCHEMA)
            yield ReplyStore(db) if writing or version else None
    except sqlite3.Error as error:
        damaged = not isinstance(error, sqlite3.OperationalError)
        fix = (
            "Restore it from a backup, or start a run in another folder."
            if damaged
            else "Check the disk's free space and permissions. The same command resumes."
        )
        raise GhaibError(f"Cannot use {path}: {error}. {fix}", path) from None
