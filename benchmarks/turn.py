"""All the database work of a turn with every block, against a query for each step."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import Engine, Executable, create_engine, func, insert, select, update

from benchmarks.database import Chatter, analyze, seed_chatter, seed_crowd
from benchmarks.texts import dialogue
from benchmarks.timing import medians, print_table, times
from recallspec.domain import count_tokens
from reference_app import db
from reference_app.queries.accounts import find_access
from reference_app.queries.context import load_context
from reference_app.queries.messages import store_exchange
from reference_app.records import Exchange
from reference_app.tables import documents, events, fact_sheets, session_messages, sessions, users

QUESTION, REPLY = (message.content for message in dialogue(2))


def run(url: str) -> None:
    seed_crowd(url, users=1000, conversations=10, messages=10)
    plain_engine = create_engine(url.replace("postgresql://", "postgresql+psycopg://"))
    ways: dict[str, Callable[[Chatter], object]] = {
        "reference": reference,
        "a query a step, on SQLAlchemy's default engine": partial(query_per_step, plain_engine),
        "a query a step, on the reference's engine": partial(query_per_step, db.engine()),
    }
    turns = {name: partial(way, seed_chatter(url)) for name, way in ways.items()}
    analyze(url)
    first, *others = (turn() for turn in turns.values())
    assert all(other == first for other in others)
    ms = medians(turns)
    rows = ([name, each, times(each / ms["reference"])] for name, each in ms.items())
    print_table("A turn's database work", ["way", "ms", "/ reference"], rows)


def reference(chatter: Chatter) -> object:
    access = find_access(str(chatter.user.token), chatter.session_id)
    assert access
    context, _ = load_context(access.user_id, access.session_id)
    store_exchange(access.user_id, chatter.session_id, Exchange(QUESTION, REPLY, 0))
    return [
        [title for title, _ in context.events],
        context.timezone,
        [(each["title"], each["userMessages"]) for each in context.recent],
        context.facts,
        context.memory,
        [tuple(document) for document in context.documents],
        [tuple(message) for message in context.newest],
    ]


def query_per_step(engine: Engine, chatter: Chatter) -> object:
    """As the feature descriptions have it: twelve reads and three writes."""
    execute, message, id = partial(_execute, engine), session_messages.c, chatter.session_id
    newest_first = (message.created_at.desc(), message.position.desc())
    token_sha256 = hashlib.sha256(str(chatter.user.token).encode()).hexdigest()
    [user] = execute(select(users).where(users.c.token_sha256 == token_sha256))
    [_] = execute(select(sessions).where(sessions.c.id == id, sessions.c.user_id == user.id))
    history = select(message.role, message.content, message.token_count).where(message.session_id == id)
    newest = execute(history.order_by(*newest_first).limit(8))
    sheets = select(fact_sheets).where(fact_sheets.c.user_id == user.id)
    [sheet] = execute(sheets.order_by(fact_sheets.c.created_at.desc()).limit(1))
    others = select(sessions).where(
        sessions.c.user_id == user.id, sessions.c.id != id, sessions.c.updated_at > sheet.created_at
    )
    recent = []
    for other in execute(others.order_by(sessions.c.updated_at.desc()).limit(5)):
        questions = select(message.content).where(message.session_id == other.id, message.role == "user")
        recent.append((other.title, [row.content[:500] for row in execute(questions.order_by(*newest_first).limit(5))]))
    upcoming = select(events).where(events.c.user_id == user.id, events.c.starts_at > func.now())
    titles = [event.title for event in execute(upcoming.order_by(events.c.starts_at).limit(5))]
    attached = execute(select(documents.c.title, documents.c.content).where(documents.c.session_id == id))

    for role, text in (("user", QUESTION), ("assistant", REPLY)):
        execute(insert(session_messages).values(session_id=id, role=role, content=text, token_count=count_tokens(text)))
    execute(update(sessions).where(sessions.c.id == id).values(updated_at=func.now()))
    return [titles, user.timezone, recent, sheet.facts, user.memory, [*map(tuple, attached)], [*map(tuple, newest)]]


def _execute(engine: Engine, statement: Executable) -> Any:
    with engine.begin() as connection:
        result = connection.execute(statement)
        return result.all() if result.returns_rows else []
