"""Fact sheets, and the messages that no sheet covers yet."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ARRAY, ColumnElement, Select, Uuid, any_, delete, func, insert, literal, select

from reference_app import db
from reference_app.queries.clauses import (
    BEGINNING_OF_TIME,
    IS_LIVE,
    IS_QUESTION,
    LOCK_USER_ALONE,
    USER_ID,
    row_limit,
)
from reference_app.records import Fact, FactSheet
from reference_app.tables import fact_sheets, session_messages, sessions, users

message = session_messages.c

LATEST_SHEET = (
    select(fact_sheets.c.id, fact_sheets.c.facts, fact_sheets.c.created_at)
    .where(fact_sheets.c.user_id == USER_ID)
    .order_by(fact_sheets.c.created_at.desc(), fact_sheets.c.id.desc())
    .limit(row_limit(1))
)


def get_latest_fact_sheet(user_id: UUID) -> FactSheet | None:
    rows = db.read(LATEST_SHEET, for_user=user_id)
    return FactSheet(*rows[0]) if rows else None


def pick_cut_off(user_id: UUID) -> datetime:
    """An instant up to which all of the user's messages are committed, as any later statement sees."""
    locked = select(LOCK_USER_ALONE).cte("locked")
    cut_off: datetime = db.read(select(func.clock_timestamp()).select_from(locked), for_user=user_id)[0][0]
    return cut_off


def list_backlog(user_id: UUID, previous: FactSheet | None, cut_off: datetime) -> db.Rows:
    """The ID and the size in bytes of each user message since the previous sheet, oldest first."""
    since = previous.created_at if previous else BEGINNING_OF_TIME
    return db.read(
        _live_questions(message.id, func.octet_length(message.content))
        .where(sessions.c.user_id == user_id, message.created_at > since, message.created_at <= cut_off)
        .order_by(message.created_at, message.position)
    )


def read_messages(ids: Sequence[UUID]) -> db.Rows:
    """Those that still exist."""
    found = _live_questions(message.id, message.created_at, message.content).where(_among(ids))
    return db.read(found.order_by(message.created_at, message.position))


def store_fact_sheet(
    user_id: UUID, facts: list[Fact], cut_off: datetime, previous: FactSheet | None, read: Sequence[UUID]
) -> FactSheet | None:
    """None if `previous` is no longer the latest, or a message that was `read` has gone meanwhile."""
    with db.transaction() as connection:
        connection.execute(select(LOCK_USER_ALONE), {"for_user": user_id})
        latest_id = connection.scalar(LATEST_SHEET, {"for_user": user_id})
        surviving = connection.scalar(_live_questions(func.count()).where(_among(read)))
        if latest_id != (previous and previous.id) or surviving != len(read):
            return None
        stored = insert(fact_sheets).values(user_id=user_id, facts=facts, created_at=cut_off)
        return FactSheet(connection.execute(stored.returning(fact_sheets.c.id)).scalar_one(), facts, cut_off)


def forget_facts(user_id: UUID) -> None:
    """An empty sheet dated now. With no sheet at all, the next regeneration would read everything again."""
    with db.transaction() as connection:
        connection.execute(select(LOCK_USER_ALONE), {"for_user": user_id})
        connection.execute(delete(fact_sheets).where(fact_sheets.c.user_id == user_id))
        connection.execute(insert(fact_sheets).values(user_id=user_id, created_at=func.clock_timestamp()))


def list_users_with_backlog() -> list[UUID]:
    cut_off = select(func.max(fact_sheets.c.created_at)).where(fact_sheets.c.user_id == users.c.id).correlate(users)
    is_new = message.created_at > func.coalesce(cut_off.scalar_subquery(), BEGINNING_OF_TIME)
    backlog = _live_questions(message.id).where(sessions.c.user_id == users.c.id, is_new)
    return [row.id for row in db.read(select(users.c.id).where(backlog.exists()))]


def _live_questions(*columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    return select(*columns).select_from(session_messages.join(sessions)).where(IS_QUESTION, IS_LIVE)


def _among(ids: Sequence[UUID]) -> ColumnElement[bool]:
    # One array, where IN would need a parameter for each ID.
    return message.id == any_(literal(list(ids), ARRAY(Uuid)))
