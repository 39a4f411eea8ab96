import json
import secrets
from collections.abc import Sequence

from recallspec import Conversation, Driver, Id, Message, Profile, StoredMessage, User


class ForumDriver(Driver):
    def create_user(self, profile: Profile) -> User:
        login = f"{profile.name}-{secrets.token_hex(4)}"
        [(id,)] = self.db.execute("INSERT INTO accounts (login) VALUES (%s) RETURNING id", [login])
        return User(id, token=login)

    def delete_user(self, user: User) -> None:
        self.db.execute("DELETE FROM accounts WHERE id = %s", [user.id])

    def credentials(self, user: User) -> dict[str, str]:
        signed_in = self.request(None, "POST", "/login", fields={"login": user.token})
        return {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}

    def seed_conversations(self, user: User, conversations: Sequence[Conversation]) -> list[Id]:
        ids = []
        for conversation in conversations:
            insert = "INSERT INTO threads (account, subject) VALUES (%s, %s) RETURNING id"
            [(thread,)] = self.db.execute(insert, [user.id, conversation.title])
            self.db.cursor().executemany(
                "INSERT INTO posts (thread, from_bot, body, cost, posted) VALUES (%s, %s = 'assistant', %s, %s, %s)",
                [(thread, *message) for message in conversation.messages],
            )
            ids.append(thread)
        return ids

    def stored_messages(self, session_id: Id) -> list[StoredMessage]:
        posts = self.db.execute("SELECT from_bot, body, cost, posted FROM posts WHERE thread = %s", [session_id])
        return [StoredMessage("assistant" if from_bot else "user", *rest) for from_bot, *rest in posts]

    def create_session(self, user: User, title: str | None) -> Id:
        return int(self.request(user, "POST", "/threads", fields={"subject": title or ""}).data)

    def chat(self, user: User, session_id: Id, text: str) -> str:
        stream = self.request(user, "POST", f"/threads/{session_id}/ask", json={"text": text}).data
        return "".join(json.loads(line[6:]) for line in stream.splitlines() if line.startswith(b"data: "))

    def history(
        self, user: User, session_id: Id, max_messages: float | None = None, token_budget: float | None = None
    ) -> list[Message]:
        given = {
            name: value for name, value in {"last": max_messages, "budget": token_budget}.items() if value is not None
        }
        return [Message(**each) for each in self.request(user, "GET", f"/threads/{session_id}", fields=given).json()]
