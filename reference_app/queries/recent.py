"""A user's recent conversations."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Select, bindparam, func, select, true
from sqlalchemy.dialects.postgresql import aggregate_order_by

from reference_app import db
from reference_app.queries.clauses import (
    BEGINNING_OF_TIME,
    IS_LIVE,
    IS_QUESTION,
    NEWEST_FIRST,
    SESSION_ID,
    USER_ID,
    constant,
    row_limit,
)
from reference_app.records import RecentConversation
from reference_app.settings import settings
from reference_app.tables import Instant, session_messages, sessions

_SINCE = bindparam("since", type_=Instant)


@lru_cache
def recent_conversations(since: ColumnElement[Any], limit: int) -> Select[Any, Any, Any]:
    beginning = func.substr(session_messages.c.content, constant(1), constant(settings().message_characters))
    newest = (
        select(beginning.label("text"), session_messages.c.created_at, session_messages.c.position)
        .where(session_messages.c.session_id == sessions.c.id, IS_QUESTION)
        .order_by(*NEWEST_FIRST)
        .limit(row_limit(settings().recent_messages))
        .correlate(sessions)
        .subquery()
    )
    texts = func.array_agg(aggregate_order_by(newest.c.text, newest.c.created_at.desc(), newest.c.position.desc()))
    questions = select(texts.label("texts")).lateral("questions")
    return (
        select(sessions.c.id, sessions.c.title, questions.c.texts)
        .join_from(sessions, questions, true())
        .where(
            sessions.c.user_id == USER_ID,
            sessions.c.id.is_distinct_from(SESSION_ID),
            sessions.c.updated_at > func.coalesce(since, BEGINNING_OF_TIME),
            IS_LIVE,
            # Ahead of the limit, so that a conversation with no user message uses no slot.
            questions.c.texts.is_not(None),
        )
        .order_by(sessions.c.updated_at.desc(), sessions.c.id.desc())
        .limit(row_limit(limit))
    )


def as_conversations(rows: Iterable[Sequence[Any]]) -> list[RecentConversation]:
    return [{"id": str(id), "title": display_title(title), "userMessages": texts} for id, title, texts in rows]


def display_title(title: str | None) -> str:
    return title if title and title.strip() else "Untitled"


def get_recent_conversations_with_user_messages(
    user_id: UUID,
    exclude_conversation_id: UUID | None = None,
    since_date: datetime | None = None,
    limit: int | None = None,
) -> list[RecentConversation]:
    """The latest `limit` (5) conversations updated after `since_date`, each with its newest user messages."""
    statement = recent_conversations(_SINCE, settings().recent_conversations if limit is None else limit)
    return as_conversations(db.read(statement, for_user=user_id, for_session=exclude_conversation_id, since=since_date))
