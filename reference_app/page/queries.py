"""The page's own statements."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Select, delete, func, insert, select, true, tuple_, union, update

from reference_app import db
from reference_app.queries.clauses import IS_LIVE, IS_QUESTION, NEWEST_FIRST
from reference_app.tables import documents, events, session_messages, sessions, users

PAGE_SIZE = 50
TIMELINE_SIZE = 20
LATEST_FIRST = (sessions.c.updated_at.desc(), sessions.c.id.desc())
message = session_messages.c


def read_profile(user_id: UUID) -> dict[str, Any]:
    [profile] = db.read(select(users.c.name, users.c.timezone, users.c.memory).where(users.c.id == user_id))
    return profile._asdict()


def update_profile(user_id: UUID, timezone: str | None, memory: str | None) -> None:
    db.write(update(users).where(users.c.id == user_id).values(timezone=timezone, memory=memory))


def list_events(user_id: UUID) -> db.Rows:
    upcoming = select(events).where(events.c.user_id == user_id, events.c.starts_at > func.now())
    return db.read(upcoming.order_by(events.c.starts_at, events.c.id).limit(PAGE_SIZE))


def add_event(user_id: UUID, title: str, starts_at: datetime) -> None:
    db.write(insert(events), user_id=user_id, title=title, starts_at=starts_at)


def delete_event(user_id: UUID, event_id: UUID) -> bool:
    return db.write(delete(events).where(events.c.id == event_id, events.c.user_id == user_id)) > 0


def list_documents(session_id: UUID) -> db.Rows:
    listed = select(documents.c.id, documents.c.title, func.length(documents.c.content).label("characters"))
    return db.read(listed.where(documents.c.session_id == session_id).order_by(documents.c.created_at))


def add_document(session_id: UUID, title: str, content: str, most: int) -> bool:
    """False if the session has `most` documents already."""
    with db.transaction() as connection:
        connection.execute(select(sessions.c.id).where(sessions.c.id == session_id).with_for_update())
        if connection.execute(select(func.count()).where(documents.c.session_id == session_id)).scalar_one() >= most:
            return False
        connection.execute(insert(documents).values(session_id=session_id, title=title, content=content))
    return True


def delete_document(session_id: UUID, document_id: UUID) -> bool:
    return db.write(delete(documents).where(documents.c.id == document_id, documents.c.session_id == session_id)) > 0


def list_sessions(user_id: UUID, before: tuple[datetime, UUID] | None) -> db.Rows:
    """One more than a page, to tell whether there are older ones."""
    older = tuple_(sessions.c.updated_at, sessions.c.id) < before if before else true()
    return db.read(_sessions_of(user_id).where(older).order_by(*LATEST_FIRST).limit(PAGE_SIZE + 1))


def list_timeline(user_id: UUID, also: Sequence[UUID]) -> db.Rows:
    """The latest sessions and those named, each with whether it has a user message."""
    latest = select(sessions.c.id).where(sessions.c.user_id == user_id).order_by(*LATEST_FIRST).limit(TIMELINE_SIZE)
    shown = union(latest, select(sessions.c.id).where(sessions.c.id.in_(also))).scalar_subquery()
    question = select(message.id).where(message.session_id == sessions.c.id, IS_QUESTION).order_by(*NEWEST_FIRST)
    columns = _sessions_of(user_id).add_columns(question.limit(1).scalar_subquery().is_not(None).label("has_question"))
    return db.read(columns.where(sessions.c.id == func.any(func.array(shown))).order_by(*LATEST_FIRST))


def list_messages(session_id: UUID, before: tuple[datetime, int] | None) -> db.Rows:
    """Newest first, and one more than a page."""
    older = tuple_(message.created_at, message.position) < before if before else true()
    listed = select(message.role, message.content, message.created_at, message.position)
    return db.read(listed.where(message.session_id == session_id, older).order_by(*NEWEST_FIRST).limit(PAGE_SIZE + 1))


def _sessions_of(user_id: UUID) -> Select[*tuple[Any, ...]]:
    columns = select(sessions.c.id, sessions.c.title, sessions.c.updated_at, IS_LIVE.label("is_live"))
    return columns.where(sessions.c.user_id == user_id)
