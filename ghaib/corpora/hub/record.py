"""publication.json: which files of a Hub repository are ours, and whose text they hold."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from ghaib.corpora.sources.licences import Ground

FORMAT = 1
RECORD = "publication.json"

Kind = Literal["release", "audit"]


class PublicationRecord(BaseModel):
    """`files` maps each path to its SHA-256, and `text` each source to why its text is there.

    `rules` is the version of the rules for text by which the upload holds no personal details.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int = FORMAT
    kind: Kind
    files: dict[str, str]
    text: dict[str, Ground] = {}
    withheld: tuple[str, ...] = ()
    rules: str = "1"
