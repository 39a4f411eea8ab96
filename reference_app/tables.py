"""The contract's tables. Each has an `id` and a `created_at`."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    Identity,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    Uuid,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

metadata = MetaData()
Instant = DateTime(timezone=True)


def _table(name: str, *items: Any) -> Table:
    id = Column("id", Uuid, primary_key=True, server_default=func.gen_random_uuid())
    created_at = Column("created_at", Instant, nullable=False, server_default=func.now())
    return Table(name, metadata, id, created_at, *items)


def _belongs_to(owner: str) -> Column[Any]:
    return Column(f"{owner}_id", ForeignKey(f"{owner}s.id", ondelete="CASCADE"), nullable=False)


users = _table(
    "users",
    Column("name", Text, nullable=False),
    Column("token_sha256", Text, nullable=False, unique=True),
    Column("timezone", Text),
    Column("memory", Text),
)

sessions = _table(
    "sessions",
    _belongs_to("user"),
    Column("title", Text),
    Column("updated_at", Instant, nullable=False, server_default=func.now()),
    Column("expires_at", Instant),
    Index("sessions_by_recency", "user_id", "updated_at", "id"),
    Index("sessions_by_expiry", "expires_at", postgresql_where=text("expires_at IS NOT NULL")),
)

session_messages = _table(
    "session_messages",
    _belongs_to("session"),
    Column("role", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("token_count", Integer, nullable=False, server_default="0"),
    # The tie-break: both rows of an exchange have one `created_at`, and a random `id` orders nothing.
    Column("position", BigInteger, Identity(), nullable=False),
    # What a repeated request needs in order to get the first one's answer.
    Column("idempotency_key", Text),
    Column("messages_left_out", Integer),
    CheckConstraint("role IN ('user', 'assistant')", name="known_role"),
    Index("messages_in_order", "session_id", "created_at", "position"),
    Index("questions_in_order", "session_id", "created_at", "position", postgresql_where=text("role = 'user'")),
    Index(
        "one_exchange_per_key",
        "session_id",
        "idempotency_key",
        "role",
        unique=True,
        postgresql_where=text("idempotency_key IS NOT NULL"),
    ),
)

fact_sheets = _table(
    "fact_sheets",
    _belongs_to("user"),
    Column("facts", JSONB, nullable=False, server_default="[]"),
    Index("sheets_in_order", "user_id", "created_at", "id"),
)

events = _table(
    "events",
    _belongs_to("user"),
    Column("title", Text, nullable=False),
    Column("starts_at", Instant, nullable=False),
    Index("events_in_order", "user_id", "starts_at", "id"),
)

documents = _table(
    "documents",
    _belongs_to("session"),
    Column("title", Text, nullable=False),
    Column("content", Text, nullable=False),
    Index("documents_by_session", "session_id"),
)
