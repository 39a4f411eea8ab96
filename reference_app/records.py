"""The values that pass between the queries and the prompt."""

from datetime import datetime
from typing import Literal, NamedTuple, TypedDict
from uuid import UUID

Role = Literal["user", "assistant", "system"]


class Message(TypedDict):
    role: Role
    content: str


class SessionMessage(NamedTuple):
    role: Role
    content: str
    token_count: int


class RecentConversation(TypedDict):
    id: str
    title: str
    userMessages: list[str]


class Fact(TypedDict):
    category: str
    fact: str


class FactSheet(NamedTuple):
    id: UUID
    facts: list[Fact]
    # The cut-off: the sheet covers what the user said up to this instant.
    created_at: datetime


class Exchange(NamedTuple):
    question: str
    reply: str
    messages_left_out: int


class Context(NamedTuple):
    """All that a turn's prompt is built from."""

    now: datetime
    events: list[tuple[str, datetime]]
    timezone: str | None
    recent: list[RecentConversation]
    facts: list[Fact]
    memory: str | None
    documents: list[tuple[str, str]]
    # The newest `max_messages` of the session, newest first, before trimming to the budget.
    newest: list[SessionMessage]
