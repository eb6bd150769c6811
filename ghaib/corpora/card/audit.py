"""A saved audit as a small dataset: its tables and its card."""

import hashlib
import io
import re
import shlex
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ghaib.corpora.card import page
from ghaib.corpora.card.settings import AuditCardSettings
from ghaib.corpora.release import CARD
from ghaib.corpora.sources.licences import open_licence
from ghaib.errors import GhaibError
from ghaib.files import read_versioned

AUDIT_FORMAT = 1
_ROWS_SHOWN = 20
_PROVENANCE = ("signature", "ghaib", "commit", "modified", "venue", "years", "topic", "keywords")
_TERMS = "Cite this audit with its signature, and the ACL Anthology as its source."
_TEXT, _COUNT, _IDS = pa.string(), pa.int64(), pa.list_(pa.field("element", pa.string()))
_SCHEMAS = {
    "languages": pa.schema(
        {
            "code": _TEXT,
            "name": _TEXT,
            "mentioned": _COUNT,
            "dedicated": _COUNT,
            "in_title": _COUNT,
            "speakers": _COUNT,
            "speakers_source": _TEXT,
            "mentioned_ids": _IDS,
            "dedicated_ids": _IDS,
        }
    ),
    "editions": pa.schema({"id": _TEXT, "year": _COUNT, "title": _TEXT, "papers": _COUNT}),
    "evidence": pa.schema(
        {
            "paper": _TEXT,
            "year": _COUNT,
            "title": _TEXT,
            "code": _TEXT,
            "level": _TEXT,
            "field": _TEXT,
            "match": _TEXT,
        }
    ),
}


def audit_dataset(
    path: Path, repo: str, card: AuditCardSettings, gated: bool
) -> tuple[str, dict[str, bytes]]:
    """The audit's signature, and the dataset's files by path.

    Abstracts, the notes of overrides and local paths are left out.
    """
    audit = read_versioned(path, "a saved audit", AUDIT_FORMAT)
    try:
        rows = _rows(audit)
        tables = {n: pa.Table.from_pylist(rows[n], _SCHEMAS[n]) for n in _SCHEMAS if rows[n]}
        files = {f"{name}.parquet": _parquet(table) for name, table in tables.items()}
        configs = page.configs(
            {name: {"train": f"{name}.parquet"} for name in tables},
            lambda file: pq.read_metadata(io.BytesIO(files[file])),
            {file: hashlib.sha256(data).hexdigest() for file, data in files.items()},
        )
        text = _card(audit, rows, configs | (page.gate(_TERMS) if gated else {}), repo, card)
    except (KeyError, TypeError, pa.ArrowException) as error:
        raise GhaibError(
            f"{path} is not a saved audit (it breaks at {error}). Write one with "
            "`ghaib audit run --out audit.json`, or give the folder of a release.",
            path,
        ) from None
    return audit["provenance"]["signature"], files | {CARD: text.encode()}


def _rows(audit: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    languages = [
        language
        | {level: len(language[level]) for level in ("mentioned", "dedicated", "in_title")}
        | {f"{level}_ids": language[level] for level in ("mentioned", "dedicated")}
        for language in audit["languages"]
    ]
    evidence = [
        {**paper, **found, "paper": paper["id"]}
        | ({"match": None} if found["field"] == "override" else {})
        for paper in audit["records"]
        for found in paper["evidence"]
    ]
    return {"languages": languages, "editions": audit["editions"], "evidence": evidence}


def _card(
    audit: dict[str, Any],
    rows: dict[str, list[dict[str, Any]]],
    layout: dict[str, Any],
    repo: str,
    card: AuditCardSettings,
) -> str:
    about = {key: audit["provenance"][key] for key in _PROVENANCE}
    scope = "the ACL Anthology" if about["venue"] == "all" else about["venue"].upper()
    title = card.title or f"Languages named in the papers of {scope}"
    metadata = {
        "pretty_name": title,
        "language": ["en"],
        **_licence(card.licence),
        "tags": ["acl-anthology", "language-coverage", "bibliometrics"],
        **layout,
    }
    editions = sorted(rows["editions"], key=lambda edition: edition["year"])
    years = list(dict.fromkeys(str(edition["year"]) for edition in editions))
    if years and not about["commit"]:
        about["years"] = f"{years[0]}-{years[-1]}"
    named = sorted(
        (row for row in rows["languages"] if row["mentioned"]),
        key=lambda row: (-row["dedicated"], -row["mentioned"], row["name"]),
    )
    gaps = sorted(
        (row for row in rows["languages"] if row["speakers"] and not row["dedicated"]),
        key=lambda row: -row["speakers"],
    )
    return page.render_page(
        "audit",
        metadata,
        title=title,
        card=card,
        repo=repo,
        scope=scope,
        about=about,
        counts={key: audit[key] for key in ("papers", "no_language_named", "no_abstract")},
        years=years,
        latest=editions[-1]["title"] if editions else None,
        speaker_sources=sorted({row["speakers_source"] for row in rows["languages"]} - {None}),
        withdrawn=len(audit["withdrawn"]),
        overruled=sum(line["was"] is not None for line in audit["overruled"]),
        named=named,
        gaps=gaps,
        shown=_ROWS_SHOWN,
        coverage=_coverage,
        sizes={name: len(found) for name, found in rows.items() if found},
        fields={name: page.fields(name, _SCHEMAS[name]) for name in rows if rows[name]},
        command=_command(about),
        citations=page.bibtex(title, card, repo, about["signature"]),
    )


def _coverage(rows: list[dict[str, Any]]) -> page.Markdown:
    keys = ("name", "code", "dedicated", "mentioned", "speakers")
    return page.table(
        ("Language", "Code", "Dedicated", "Mentioned", "Speakers"),
        [[row[key] for key in keys] for row in rows[:_ROWS_SHOWN]],
    )


def _command(about: dict[str, Any]) -> str:
    options = {key: about[key] for key in ("venue", "years", "topic")} | {"rev": about["commit"]}
    words = [word for key, value in options.items() if value for word in (f"--{key}", value)]
    return shlex.join(["ghaib", "audit", "run", *words, "--out", "audit.json"])


def _licence(stated: str | None) -> dict[str, str]:
    if known := open_licence(stated):
        return {"license": known[0]}
    name = "-".join(re.findall("[a-z0-9.]+", (stated or "").lower()))
    return {"license": "other", "license_name": name} if name else {"license": "unknown"}


def _parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd")
    return buffer.getvalue()
