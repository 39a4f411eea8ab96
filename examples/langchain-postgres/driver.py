"""langchain-postgres with `trim_messages`. It has no users, and stores no token counts."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from langchain_core.messages import BaseMessage, HumanMessage, convert_to_messages, message_to_dict, trim_messages
from langchain_openai import ChatOpenAI
from langchain_postgres import PostgresChatMessageHistory
from openai import OpenAIError
from psycopg.types.json import Jsonb

from recallspec import Conversation, Deployment, Driver, Id, Message, Profile, Refused, StoredMessage, Unsupported, User
from recallspec.domain import count_tokens

TABLE = "chat_history"
ROLES = {"human": "user", "ai": "assistant"}


def tokens_in(message: BaseMessage) -> int:
    return count_tokens(message.text)


class LangChainDriver(Driver):
    def __init__(self, deployment: Deployment) -> None:
        super().__init__(deployment)
        PostgresChatMessageHistory.create_tables(self.db, TABLE)
        self.model = ChatOpenAI(model="any", base_url=deployment.openai_base_url)

    def create_user(self, profile: Profile) -> User:
        name = uuid.uuid4().hex
        return User(id=name, token=name)

    def create_session(self, user: User, title: str | None) -> Id:
        if user.token != user.id:
            raise Unsupported("the library has no users")
        return (user.token, str(uuid.uuid4()))

    def seed_conversations(self, user: User, conversations: Sequence[Conversation]) -> list[Id]:
        ids = [self.create_session(user, conversation.title) for conversation in conversations]
        insert = f"INSERT INTO {TABLE} (session_id, message, created_at) VALUES (%s, %s, %s)"
        for (_, key), conversation in zip(ids, conversations, strict=True):
            for role, content, token_count, created_at in conversation.messages:
                if token_count != count_tokens(content):
                    raise Unsupported("the library stores no token counts")
                [message] = convert_to_messages([(role, content)])
                self.db.execute(insert, [key, Jsonb(message_to_dict(message)), created_at])
        return ids

    def stored_messages(self, session_id: Id) -> list[StoredMessage]:
        rows = self.db.execute(f"SELECT message, created_at FROM {TABLE} WHERE session_id = %s", [session_id[1]])
        return [StoredMessage(ROLES[row["type"]], row["data"]["content"], None, time) for row, time in rows]

    def history(self, user: User, session_id: Id, max_messages: Any = None, token_budget: Any = None) -> list[Message]:
        with self._store(user, session_id) as store:
            trimmed = self._trim(store.messages, max_messages, token_budget)
        return [Message(ROLES[message.type], message.text) for message in trimmed]

    def chat(self, user: User, session_id: Id, text: str) -> str:
        with self._store(user, session_id) as store:
            question = HumanMessage(text)
            reply = self.model.invoke([*self._trim(store.messages, start_on="human"), question])
            store.add_messages([question, reply])
        return reply.text

    def _trim(self, messages: Any, most: Any = None, budget: Any = None, start_on: Any = None) -> list[BaseMessage]:
        limits = self.deployment.limits
        most = limits.max_messages if most is None else most
        budget = limits.token_budget if budget is None else budget
        newest = trim_messages(messages, max_tokens=most, token_counter=len)
        return trim_messages(newest, max_tokens=budget, token_counter=tokens_in, start_on=start_on)

    @contextmanager
    def _store(self, user: User, session_id: Id) -> Iterator[PostgresChatMessageHistory]:
        token, key = session_id
        if user.token != token:
            raise Unsupported("the library has no users")
        with psycopg.connect(self.deployment.database_url) as connection:
            try:
                yield PostgresChatMessageHistory(TABLE, key, sync_connection=connection)
            except OpenAIError as error:
                raise Refused(502, repr(error)) from error
            except (psycopg.Error, ValueError) as error:
                raise Refused(500, repr(error)) from error
