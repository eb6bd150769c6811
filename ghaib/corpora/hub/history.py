"""What a repository's earlier commits would show if more people could read it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ghaib.corpora.hub.personal import CURRENT_RULES, file_holds_personal_details
from ghaib.corpora.hub.publication import Publication
from ghaib.corpora.hub.record import RECORD, PublicationRecord
from ghaib.corpora.hub.repository import Repository, Tree
from ghaib.errors import GhaibError


@dataclass(frozen=True)
class _PastCommit:
    id: str
    tree: Tree
    record: PublicationRecord | None


def unshareable(record: PublicationRecord, publication: Publication) -> list[str]:
    """The sources whose text an earlier upload holds, and that may not be shared now."""
    now = {decision.source: decision.ground for decision in publication.decisions}
    # A source that has left the release keeps its licence, but a permission must still be on file.
    return [
        source
        for source, then in record.text.items()
        if now.get(source, then if then == "licence" else None) not in ("licence", "permission")
    ]


def shows_personal_details(
    repository: Repository, commit: str, tree: Tree, record: PublicationRecord
) -> bool:
    """Whether an upload that older rules masked holds details that today's rules find."""
    if record.rules == CURRENT_RULES or not record.text:
        return False
    return any(
        file_holds_personal_details(repository.read(commit, path))
        for path, checksum in record.files.items()
        if path.endswith(".parquet")
        and path in tree
        and repository.checksum(commit, tree[path]) == checksum
    )


def check_history(repository: Repository, publication: Publication, private: bool) -> None:
    """Refuse to widen access unless every file of every commit is known to be shareable.

    The Hub keeps its own Parquet copies of a gated dataset, made from commits that are checked
    here. Those of a private one may outlive a squashed history, so they are checked too.
    """
    commits = []
    for commit_id in repository.commits(conversions=private):
        tree = repository.tree(commit_id)
        commits.append(_PastCommit(commit_id, tree, repository.record(commit_id, tree)))
    problem = next(_problems(repository, publication, commits), None)
    if problem:
        raise GhaibError(
            f"{repository.name} cannot be made {publication.visibility}: {problem}, and anyone "
            "with access could read it in the history. Nothing was changed. Publish under a new "
            f"name, such as {repository.name}-{publication.visibility}.",
            repository.name,
        )


def _problems(
    repository: Repository, publication: Publication, commits: list[_PastCommit]
) -> Iterator[str]:
    cleared = set(publication.checksums.values())
    for commit in commits:
        if commit.record and (sources := unshareable(commit.record, publication)):
            yield f"commit {commit.id[:7]} holds the text of {', '.join(sources)}"
        elif commit.record:
            if shows_personal_details(repository, commit.id, commit.tree, commit.record):
                yield f"commit {commit.id[:7]} holds personal details that older rules left"
            cleared.update(commit.record.files.values())
    for commit in commits:
        for path, file in commit.tree.items():
            if not (
                (path == RECORD and commit.record)
                or repository.checksum(commit.id, file) in cleared
                or repository.made_by_the_hub(commit.id, path)
            ):
                yield f"commit {commit.id[:7]} holds a {path} that ghaib did not upload or check"
