"""The OpenAI Agents SDK's `SQLAlchemySession`. It has no users, token counts or token budget."""

import asyncio
import json
import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from agents import Agent, AgentsException, OpenAIProvider, RunConfig, Runner, SessionSettings
from agents.extensions.memory import SQLAlchemySession
from openai import AsyncOpenAI, OpenAIError
from sqlalchemy.exc import SQLAlchemyError

from recallspec import Conversation, Driver, Id, Message, Profile, Refused, StoredMessage, Unsupported, User
from recallspec.domain import count_tokens


def as_message(item: Any) -> Message:
    content = item["content"]
    return Message(item["role"], content if isinstance(content, str) else "".join(part["text"] for part in content))


class AgentsDriver(Driver):
    def create_user(self, profile: Profile) -> User:
        name = uuid.uuid4().hex
        return User(id=name, token=name)

    def create_session(self, user: User, title: str | None) -> Id:
        session_id = f"{user.id}:{uuid.uuid4()}"
        self._use(user, session_id, lambda session: session.get_items())  # Creates the tables.
        return session_id

    def seed_conversations(self, user: User, conversations: Sequence[Conversation]) -> list[Id]:
        ids = [self.create_session(user, conversation.title) for conversation in conversations]
        insert = "INSERT INTO agent_messages (session_id, message_data, created_at) VALUES (%s, %s, %s)"
        for id, conversation in zip(ids, conversations, strict=True):
            self.db.execute("INSERT INTO agent_sessions (session_id) VALUES (%s)", [id])
            for role, content, token_count, created_at in conversation.messages:
                if token_count != count_tokens(content):
                    raise Unsupported("the library stores no token counts")
                self.db.execute(insert, [id, json.dumps({"role": role, "content": content}), created_at])
        return ids

    def stored_messages(self, session_id: Id) -> list[StoredMessage]:
        query = "SELECT message_data, created_at FROM agent_messages WHERE session_id = %s"
        rows = self.db.execute(query, [session_id])
        return [StoredMessage(*as_message(json.loads(item)), None, time) for item, time in rows]

    def history(self, user: User, session_id: Id, max_messages: Any = None, token_budget: Any = None) -> list[Message]:
        if token_budget is not None:
            raise Unsupported("the library has no token budget")
        return [as_message(item) for item in self._use(user, session_id, lambda s: s.get_items(max_messages))]

    def chat(self, user: User, session_id: Id, text: str) -> str:
        async def turn(session: SQLAlchemySession) -> str:
            async with AsyncOpenAI(base_url=self.deployment.openai_base_url) as client:
                config = RunConfig(model_provider=OpenAIProvider(openai_client=client), tracing_disabled=True)
                result = await Runner.run(Agent(name="Assistant"), text, session=session, run_config=config)
            return str(result.final_output)

        return str(self._use(user, session_id, turn))

    def _use(self, user: User, session_id: str, action: Callable[[SQLAlchemySession], Awaitable[Any]]) -> Any:
        if not session_id.startswith(f"{user.token}:"):
            raise Unsupported("the library has no users")
        url = self.deployment.database_url.replace("postgresql://", "postgresql+asyncpg://")
        settings = SessionSettings(limit=self.deployment.limits.max_messages)

        async def run() -> Any:
            session = SQLAlchemySession.from_url(session_id, url=url, create_tables=True, session_settings=settings)
            try:
                return await action(session)
            finally:
                await session.engine.dispose()

        try:
            return asyncio.run(run())
        except (OpenAIError, AgentsException) as error:
            raise Refused(502, repr(error)) from error
        except (SQLAlchemyError, ValueError, TypeError) as error:
            raise Refused(500, repr(error)) from error
