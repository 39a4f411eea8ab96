"""All that a turn needs, in one statement: one round trip, and one consistent snapshot."""

from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Select, func, select

from reference_app import db
from reference_app.queries.clauses import SESSION_ID, USER_ID, row_limit
from reference_app.queries.messages import EXCHANGE_BY_KEY, newest_messages
from reference_app.queries.recent import as_conversations, recent_conversations
from reference_app.queries.sheets import LATEST_SHEET
from reference_app.records import Context, Exchange, SessionMessage
from reference_app.settings import settings
from reference_app.tables import documents, events, users

AnySelect = Select[*tuple[Any, ...]]


def load_context(user_id: UUID, session_id: UUID | None, key: str | None = None) -> tuple[Context, Exchange | None]:
    """The context, and the exchange that is already stored under that idempotency key, if any."""
    [row] = db.read(_statement(), for_user=user_id, for_session=session_id, key=key)
    now, upcoming, timezone, recent, facts, memory, attached, newest, keyed = row
    context = Context(
        now=now,
        events=[(title, datetime.fromisoformat(starts_at)) for title, starts_at in upcoming],
        timezone=timezone,
        recent=as_conversations(recent),
        facts=facts or [],
        memory=memory,
        documents=attached,
        newest=[SessionMessage(*message) for message in newest],
    )
    return context, Exchange(keyed[0][0], *keyed[1]) if keyed else None


@cache
def _statement() -> AnySelect:
    sheet = LATEST_SHEET.cte("sheet")
    upcoming = (
        select(events.c.title, events.c.starts_at)
        .where(events.c.user_id == USER_ID, events.c.starts_at > func.now())
        .order_by(events.c.starts_at, events.c.id)
        .limit(row_limit(settings().upcoming_events))
    )
    attached = (
        select(documents.c.title, documents.c.content)
        .where(documents.c.session_id == SESSION_ID)
        .order_by(documents.c.created_at, documents.c.title, documents.c.id)
    )
    return select(
        func.now(),
        _as_json(upcoming),
        users.c.timezone,
        _as_json(recent_conversations(select(sheet.c.created_at).scalar_subquery(), settings().recent_conversations)),
        select(sheet.c.facts).scalar_subquery(),
        users.c.memory,
        _as_json(attached),
        _as_json(newest_messages(settings().max_messages)),
        _as_json(EXCHANGE_BY_KEY),
    ).where(users.c.id == USER_ID)


def _as_json(query: AnySelect) -> ColumnElement[Any]:
    """The query's rows, in its order, as one JSON array of arrays."""
    rows = query.with_only_columns(func.json_build_array(*query.selected_columns))
    return func.to_json(func.array(rows.scalar_subquery()))
