"""The user's own words on an audit's card."""

from ghaib.corpora.sources.registry import CardSettings


class AuditCardSettings(CardSettings):
    """`[publish.audit_card]`. An audit is the user's own work, so they choose its licence."""

    licence: str | None = None
