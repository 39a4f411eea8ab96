"""Pieces of SQL that several statements share."""

from typing import Any

from sqlalchemy import ColumnElement, Text, Uuid, bindparam, cast, func, literal_column, or_, select

from reference_app.tables import session_messages, sessions

USER_ID = bindparam("for_user", type_=Uuid)
SESSION_ID = bindparam("for_session", type_=Uuid)


def constant(value: int | str) -> ColumnElement[Any]:
    """In the SQL text, where a prepared plan can use it. Never for a user's text."""
    return literal_column(repr(value))


def row_limit(count: int) -> ColumnElement[Any]:
    """A limit that the planner cannot see, so that it walks the index and stops.

    Shown a limit above the average session's length, it would rather fetch and sort all rows, also of a huge session.
    """
    return select(constant(count)).scalar_subquery()


IS_LIVE = or_(sessions.c.expires_at.is_(None), sessions.c.expires_at > func.now())
IS_QUESTION = session_messages.c.role == constant("user")
NEWEST_FIRST = (session_messages.c.created_at.desc(), session_messages.c.position.desc())
BEGINNING_OF_TIME = constant("-infinity")

# Writers share this lock while they stamp and commit an exchange. So whoever gets it alone knows that
# every message stamped before that moment is committed, and may use the moment as a cut-off.
_LOCK_KEY = func.hashtextextended(cast(USER_ID, Text), constant(0))
LOCK_USER_SHARED = func.pg_advisory_xact_lock_shared(_LOCK_KEY)
LOCK_USER_ALONE = func.pg_advisory_xact_lock(_LOCK_KEY)
