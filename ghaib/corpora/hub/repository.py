"""One dataset repository on the Hub."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import httpx2
from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    DatasetInfo,
    HfApi,
    RepoFile,
    get_session,
)
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]
from pydantic import ValidationError

from ghaib.corpora.hub.failures import is_xet_refusal
from ghaib.corpora.hub.record import FORMAT, RECORD, PublicationRecord
from ghaib.corpora.hub.settings import Visibility
from ghaib.corpora.release import CARD
from ghaib.files import check_format
from ghaib.provenance import file_sha256

_TYPE = "dataset"
_LICENCE_ONLY = re.compile(rb"(---|licen[cs]e\w*: .*+|\s)*+")

Tree = dict[str, RepoFile]


class Repository:
    def __init__(self, api: HfApi, name: str, downloads: Path, timeout: float) -> None:
        self._api = api
        self._downloads = downloads
        self._timeout = timeout
        self._checksums: dict[tuple[str, int], str] = {}
        self.name = name
        self.url = f"{api.endpoint}/datasets/{name}"

    def state(self) -> tuple[Visibility, str | None] | None:
        """The visibility and the newest commit, or None if there is no such repository."""
        with _unless_absent():
            info = self._info(None)
            return "private" if info.private else "gated" if info.gated else "public", info.sha
        return None

    def create(self) -> None:
        self._api.create_repo(self.name, repo_type=_TYPE, private=True)

    def gate(self, approval: Literal["manual", "auto", False]) -> None:
        self._api.update_repo_settings(self.name, repo_type=_TYPE, gated=approval)

    def open(self) -> None:
        self._api.update_repo_settings(self.name, repo_type=_TYPE, private=False)

    def head(self, revision: str | None) -> str:
        return str(self._info(revision).sha)

    def resolve(self, tag: str) -> str | None:
        """The commit that `tag` names, if there is such a tag."""
        with _unless_absent():
            return self.head(tag)
        return None

    def tag(self, tag: str, commit: str) -> None:
        self._api.create_tag(self.name, repo_type=_TYPE, tag=tag, revision=commit, exist_ok=True)

    def commits(self, conversions: bool) -> list[str]:
        """Every commit of every branch, tag and pull request, and of the Hub's `conversions`."""
        refs = self._api.list_repo_refs(self.name, repo_type=_TYPE, include_pull_requests=True)
        tips = [ref.name for ref in (*refs.branches, *refs.tags)]
        tips += [ref.ref for ref in refs.pull_requests or ()]
        tips += [ref.ref for ref in refs.converts if conversions]
        logs = (self._api.list_repo_commits(self.name, repo_type=_TYPE, revision=t) for t in tips)
        return list(dict.fromkeys(commit.commit_id for log in logs for commit in log))

    def tree(self, commit: str) -> Tree:
        entries = self._api.list_repo_tree(
            self.name, repo_type=_TYPE, revision=commit, recursive=True
        )
        return {entry.path: entry for entry in entries if isinstance(entry, RepoFile)}

    def download(self, commit: str, path: str, folder: Path | None = None) -> Path:
        """Fetch a file into `folder`, or a temporary one. The Hub's cache keeps no copy."""
        return Path(
            self._api.hf_hub_download(
                self.name,
                path,
                repo_type=_TYPE,
                revision=commit,
                local_dir=folder or self._downloads / commit,
                etag_timeout=self._timeout,
            )
        )

    def read(self, commit: str, path: str) -> bytes:
        return self.download(commit, path).read_bytes()

    def checksum(self, commit: str, file: RepoFile) -> str:
        """The SHA-256 of a file, which is downloaded if the Hub does not list it."""
        if file.lfs:
            return file.lfs.sha256
        blob = file.blob_id, file.size
        if blob not in self._checksums:
            self._checksums[blob] = file_sha256(self.download(commit, file.path))
        return self._checksums[blob]

    def record(self, commit: str, tree: Tree) -> PublicationRecord | None:
        """What we wrote down about a commit, if we made it or an ancestor."""
        if RECORD not in tree:
            return None
        try:
            record = PublicationRecord.model_validate_json(self.read(commit, RECORD))
        except ValidationError:
            return None
        check_format(record.format, f"{self.name}'s {RECORD}", "a record", FORMAT)
        return record

    def made_by_the_hub(self, commit: str, path: str) -> bool:
        """Whether a file is one that the Hub's form for a new dataset writes."""
        if path == CARD:
            return bool(_LICENCE_ONLY.fullmatch(self.read(commit, path)))
        return path == ".gitattributes"

    def commit(
        self, add: Mapping[str, bytes], remove: Sequence[str], parent: str | None, message: str
    ) -> str:
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(path, content) for path, content in add.items()),
            *(CommitOperationDelete(path) for path in remove),
        ]
        try:
            return self._api.create_commit(
                self.name, operations, repo_type=_TYPE, commit_message=message, parent_commit=parent
            ).oid
        except OSError as error:
            if is_xet_refusal(error):
                self._ask_to_upload()
            raise

    def _ask_to_upload(self) -> None:
        """Repeat Xet's first request, to raise the server's reason, which hf_xet throws away."""
        url = f"{self._api.endpoint}/api/{_TYPE}s/{self.name}/xet-write-token/main"
        with suppress(httpx2.TransportError):
            headers = build_hf_headers(token=self._api.token)
            hf_raise_for_status(get_session().get(url, headers=headers))

    def _info(self, revision: str | None) -> DatasetInfo:
        return self._api.dataset_info(self.name, revision=revision, timeout=self._timeout)


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        if error.response.status_code != 404 and not isinstance(error, RepositoryNotFoundError):
            raise
