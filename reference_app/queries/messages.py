"""A session's messages."""

from functools import lru_cache
from typing import Any
from uuid import UUID

from sqlalchemy import Integer, Select, Text, bindparam, delete, exists, func, insert, select, true, union_all, update

from reference_app import db
from reference_app.history import count_tokens, trim_to_budget
from reference_app.queries.clauses import IS_LIVE, LOCK_USER_SHARED, NEWEST_FIRST, SESSION_ID, constant, row_limit
from reference_app.records import Exchange, Message
from reference_app.settings import settings
from reference_app.tables import session_messages, sessions

message = session_messages.c
KEY = bindparam("key", type_=Text)


@lru_cache
def newest_messages(count: int) -> Select[Any, Any, Any]:
    return (
        select(message.role, message.content, message.token_count)
        .where(message.session_id == SESSION_ID)
        .order_by(*NEWEST_FIRST)
        .limit(row_limit(count))
    )


def get_session_history(
    session_id: UUID, max_messages: int | None = None, token_budget: int | None = None
) -> list[Message]:
    """The newest `max_messages` (8), trimmed to `token_budget` (4000), oldest first."""
    max_messages = settings().max_messages if max_messages is None else max_messages
    token_budget = settings().token_budget if token_budget is None else token_budget
    newest: Any = db.read(newest_messages(max_messages), for_session=session_id)
    return trim_to_budget(newest, token_budget)


# One statement, so that an exchange is stored whole or not at all. It takes the user's lock, then the
# session's row, and only then reads the clock: `now()` dates from before any wait.
_locked = select(LOCK_USER_SHARED).cte("locked")
_touched = (
    update(sessions)
    .where(exists(_locked.select()), sessions.c.id == SESSION_ID, IS_LIVE)
    .values(updated_at=func.greatest(func.clock_timestamp(), sessions.c.updated_at + constant("1 microsecond")))
    .returning(sessions.c.id, sessions.c.updated_at)
    .cte("touched")
)
_halves = union_all(
    *(
        select(constant(role).label("role"), bindparam(role, type_=Text), bindparam(f"{role}_tokens", type_=Integer))
        for role in ("user", "assistant")
    )
).subquery("halves")
_STORE_EXCHANGE = insert(session_messages).from_select(
    ["session_id", "created_at", "role", "content", "token_count", "idempotency_key", "messages_left_out"],
    select(_touched, _halves, KEY, bindparam("left_out", type_=Integer))
    .join_from(_touched, _halves, true())
    .order_by(_halves.c.role.desc()),  # The question gets the lower `position`.
)


def store_exchange(user_id: UUID, session_id: UUID, exchange: Exchange, key: str | None = None) -> bool:
    """False if the session has been deleted or has expired. Raises IntegrityError if the key is in use."""
    stored = db.write(
        _STORE_EXCHANGE,
        for_user=user_id,
        for_session=session_id,
        user=exchange.question,
        user_tokens=count_tokens(exchange.question),
        assistant=exchange.reply,
        assistant_tokens=count_tokens(exchange.reply),
        key=key,
        left_out=exchange.messages_left_out,
    )
    return stored > 0


EXCHANGE_BY_KEY = (
    select(message.content, message.messages_left_out)
    .where(message.session_id == SESSION_ID, message.idempotency_key == KEY)
    .order_by(message.role.desc())
)


def clear_history(session_id: UUID) -> None:
    db.write(delete(session_messages).where(message.session_id == session_id))


def purge_expired_histories() -> int:
    """Returns the number of messages deleted."""
    expired = select(sessions.c.id).where(sessions.c.expires_at <= func.now())
    return db.write(delete(session_messages).where(message.session_id.in_(expired)))
