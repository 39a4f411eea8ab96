"""Users and their sessions."""

import hashlib
import secrets
from datetime import datetime
from typing import NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import and_, bindparam, delete, insert, select

from reference_app import db
from reference_app.queries.clauses import IS_LIVE, SESSION_ID
from reference_app.tables import sessions, users


class Access(NamedTuple):
    user_id: UUID
    # None unless the session is the user's own.
    session_id: UUID | None
    session_is_live: bool


_ACCESS = (
    select(users.c.id, sessions.c.id, IS_LIVE)
    .outerjoin_from(users, sessions, and_(sessions.c.id == SESSION_ID, sessions.c.user_id == users.c.id))
    .where(users.c.token_sha256 == bindparam("token_sha256"))
)


def find_access(token: str, session_id: UUID | None) -> Access | None:
    rows = db.read(_ACCESS, token_sha256=_sha256(token), for_session=session_id)
    return Access(*rows[0]) if rows else None


def create_user(name: str) -> str:
    """Returns the user's token, of which only the hash is kept."""
    token = secrets.token_urlsafe(32)
    db.write(insert(users), name=name, token_sha256=_sha256(token))
    return token


def create_session(user_id: UUID, title: str | None, expires_at: datetime | None = None) -> UUID:
    session_id = uuid4()
    db.write(insert(sessions), id=session_id, user_id=user_id, title=title, expires_at=expires_at)
    return session_id


def delete_session(session_id: UUID) -> None:
    db.write(delete(sessions).where(sessions.c.id == session_id))


def _sha256(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
